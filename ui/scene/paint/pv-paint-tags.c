#include "ui/scene/paint/pv-tile.h"

void
pv_paint_tag (const PvPaint *self, PvPoint *right, PvBadge badge)
{
  right->x -= pv_paint_badge (self, *right, 1, PV_MAX_BADGE_WIDTH, badge) + 2;
}

/* "feed 602 kB". They are grey, since no placement can do without them. */
static void
paint_feed_tag (const PvPaint *self, PvPoint *right, const char *word, const PvCopyTotal *total)
{
  g_autofree char *size = NULL;
  g_autofree char *text = NULL;

  if (total->count == 0)
    return;
  if (total->n_unknown < total->count)
    size = pv_copy_total_dup_size (total);
  text = g_strjoin (" ", word, size, NULL);
  pv_paint_tag (self, right, pv_paint_get_plain_badge (self, text));
}

/* So does every op that has just been drawn, which is no cause for alarm. */
static gboolean
lacks_input (const PvPaint *self, const PvTile *tile)
{
  const PvGraph *graph = self->picture->study->graph;
  guint node = tile->item->node;

  for (guint input = 0; node != PV_NONE && input < graph->nodes[node]->n_data_inputs; input++)
    if (!pv_graph_get_input (graph, node, input))
      return TRUE;
  return FALSE;
}

void
pv_paint_tags (const PvPaint *self, const PvTile *tile, PvColour colour)
{
  PvPoint top = { tile->rect.x + tile->rect.width + 4, tile->rect.y - 2 };
  PvPoint bottom = { top.x, tile->rect.y + tile->rect.height + 7 };
  PvColour paper = self->theme->background;
  const PvBoxMarks *marks = tile->marks;

  if (marks->has_problem && lacks_input (self, tile))
    pv_paint_tag (self, &top, pv_paint_get_plain_badge (self, _ ("needs an input")));
  else if (marks->has_problem)
    pv_paint_tag (self, &top,
                  (PvBadge){ .text = _ ("problem"),
                             .colour = PV_WHITE,
                             .fill = pv_theme_light.error,
                             .outline = PV_NO_COLOUR });
  else if (marks->request == PV_REQUEST_MET && !self->is_plain)
    pv_paint_tag (self, &top,
                  (PvBadge){ .text = _ ("pinned"), .colour = colour, .fill = paper, .outline = colour });
  else if (marks->request == PV_REQUEST_OVERRIDDEN)
    pv_paint_tag (
        self, &top,
        (PvBadge){
            .text = _ ("overridden"), .colour = paper, .fill = self->theme->text, .outline = PV_NO_COLOUR });
  if (marks->is_compiled)
    pv_paint_tag (self, &top, pv_paint_get_plain_badge (self, _ ("XLA: one op")));
  if (tile->box->is_open)
    return;

  paint_feed_tag (self, &top, _ ("feed"), &marks->feeds);

  /* The label of the copies inside a group lies where the other tags would. */
  if (marks->shares && pv_traffic_get_kind (&marks->inside) == PV_TRAFFIC_COPY)
    bottom = top;
  paint_feed_tag (self, &bottom, _ ("result"), &marks->results);
  /* Every layer of a training step holds a target, which says nothing. */
  if (marks->is_target && marks->results.count == 0 && !marks->shares && !self->is_plain)
    pv_paint_tag (self, &bottom, pv_paint_get_plain_badge (self, _ ("target")));
  if (pv_fate_get_word (marks->fate))
    pv_paint_tag (self, &bottom, pv_paint_get_plain_badge (self, _ (pv_fate_get_word (marks->fate))));
  if (marks->is_decider)
    pv_paint_tag (
        self, &bottom,
        (PvBadge){
            .text = _ ("decides"), .colour = paper, .fill = self->theme->text, .outline = PV_NO_COLOUR });
  if (marks->n_moved > 0)
    {
      g_autofree char *text =
          marks->shares ? g_strdup_printf (_ ("%u moved"), marks->n_moved) : g_strdup (_ ("moved"));

      pv_paint_tag (self, &bottom,
                    (PvBadge){ .text = text,
                               .colour = self->theme->text,
                               .fill = pv_colour_mix (paper, self->theme->selection, PV_MOVED_TINT),
                               .outline = self->theme->selection });
    }
}
