#include "ui/scene/layout/pv-layout.h"

/* Data flows downwards unless the picture is this much larger sideways. People expect that of a drawing,
 * whereas a model's names are easier to read in rows. */
#define GAIN_FOR_A_DRAWING 1.4
#define GAIN_FOR_A_MODEL 1.02

/* So many cannot be read at once in any format, and a second layout would double the wait. */
#define MAX_BOXES_TRIED_TWICE 1500

static double
find_zoom (const PvLayout *layout, PvSize space)
{
  return MIN (pv_rect_find_fitting_zoom (layout->bounds, space), 1);
}

PvLayoutFormat
pv_view_get_format (const PvView *view)
{
  if (view->orientation != PV_ORIENTATION_AUTOMATIC || !(view->row_width > 0 && view->row_height > 0))
    return (PvLayoutFormat){ .is_sideways = view->orientation == PV_ORIENTATION_RIGHT };
  return (PvLayoutFormat){ .is_sideways = TRUE,
                           .space = { .width = view->row_width, .height = view->row_height } };
}

PvLayout *
pv_layout_new_fitted (PvTree *tree, const guint8 *is_open, GHashTable *positions, const PvView *view,
                      PvSize space, GCancellable *cancellable)
{
  gboolean is_arranged_by_hand = !tree->is_folded && g_hash_table_size (positions) > 0;
  g_autoptr (PvLayout) downwards = NULL;
  g_autoptr (PvLayout) in_rows = NULL;
  double to_beat;

  if (view->orientation != PV_ORIENTATION_AUTOMATIC || is_arranged_by_hand)
    return pv_layout_new (tree, is_open, positions, pv_view_get_format (view), cancellable);

  downwards = pv_layout_new (tree, is_open, positions, (PvLayoutFormat){ 0 }, cancellable);
  to_beat = find_zoom (downwards, space) * (tree->is_folded ? GAIN_FOR_A_MODEL : GAIN_FOR_A_DRAWING);
  if (to_beat >= 1 || downwards->boxes->len > MAX_BOXES_TRIED_TWICE)
    return g_steal_pointer (&downwards);

  in_rows = pv_layout_new (tree, is_open, positions, (PvLayoutFormat){ .is_sideways = TRUE, .space = space },
                           cancellable);
  if (find_zoom (in_rows, space) > to_beat)
    return g_steal_pointer (&in_rows);
  return g_steal_pointer (&downwards);
}
