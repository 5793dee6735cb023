/* Where everything that is on show goes. It depends on the tree and the open groups, never on devices. */
#pragma once

#include "ui/scene/layout/pv-arrange.h"

#define PV_NODE_HEIGHT 46
#define PV_CHIP_HEIGHT 20
#define PV_TITLE_HEIGHT 30

/* Stubs, tags and labels reach this far beyond their box or their edge. */
#define PV_OVERHANG 60

/* From the corner of an open group to that of its content. */
#define PV_GROUP_INSET_X 16
#define PV_GROUP_INSET_Y 38

typedef struct
{
  guint item;
  PvRect rect;
  gboolean is_open;
  PvPoint origin; /* of an open group's coordinates */
} PvBox;

typedef enum
{
  PV_CONNECTOR_CONTROL,
  PV_CONNECTOR_STATE, /* only reference and resource edges */
  PV_CONNECTOR_DATA,
} PvConnectorKind;

/* The edges from one box to another that are drawn as one line. */
typedef struct
{
  guint from; /* box */
  guint to;
  int output; /* the ports, where a node shows them; else PV_CONTROL */
  int input;
  PvConnectorKind kind;
  PvEndpoint tensor;  /* the one that it carries; its node is PV_NONE if there are several */
  PvRoute route;      /* as if data flowed downwards */
  gboolean points_up; /* its route then starts at @to */
  PvRect bounds;

  /* A hidden one shows only while an end is selected; a stub may mark that end meanwhile. */
  gboolean is_hidden;
  gboolean has_stub_at_from;
  gboolean has_stub_at_to;
} PvConnector;

/* Neighbours in a list mostly lie near each other, so the bounds of each run of them let a frame skip most.
 */
#define PV_RUN_LENGTH 32

static inline guint
pv_skip_runs (const PvRect *runs, guint index, guint n, PvRect area)
{
  while (index < n && index % PV_RUN_LENGTH == 0 && !pv_rect_overlaps (runs[index / PV_RUN_LENGTH], area))
    index += PV_RUN_LENGTH;
  return index;
}

/* These visit, in order, all that overlap @area and some that do not. */
#define PV_FOR_EACH_BOX_NEAR(i, layout, area) \
  for (guint i = 1;                           \
       (i = pv_skip_runs ((layout)->box_runs, i, (layout)->boxes->len, area)) < (layout)->boxes->len; i++)
#define PV_FOR_EACH_CONNECTOR_NEAR(i, layout, area)                                                   \
  for (guint i = 0; (i = pv_skip_runs ((layout)->connector_runs, i, (layout)->connectors->len, area)) \
                    < (layout)->connectors->len;                                                      \
       i++)

/* The shape that a layout is given. All zeros is one column, in which data flows downwards. */
typedef struct
{
  gboolean is_sideways; /* data flows to the right */
  PvSize space;         /* a long chain is wrapped to fit this; with no width it is not wrapped */
} PvLayoutFormat;

/* Immutable. */
typedef struct
{
  PvTree *tree;
  PvLayoutFormat format;
  PvRect bounds;
  GArray *boxes;         /* PvBox: a group before what it holds; the first is the root */
  GPtrArray *connectors; /* PvConnector */
  GArray *stretches;     /* PvStretch */
  PvRect *box_runs;
  PvRect *connector_runs;
  gboolean shows_kind[PV_CONNECTOR_DATA + 1];
  guint *box_of_item; /* its own, or that of the closed group which holds it */
  struct PvEdgeConnectors
  {
    guint shown;
    guint hidden;
  } * connectors_of_edge; /* either may be PV_NONE */

  /* A static sentence for the user if Graphviz died while the layout was made, or else NULL. The layout is
   * complete even then. */
  const char *failure;
} PvLayout;

/* Any thread. A new layout, which keeps @tree alive. @is_open has a flag for each item, and @positions are
 * those that the user gave. When cancelled it hurries, and the result is not worth showing. */
PvLayout *pv_layout_new (PvTree *tree, const guint8 *is_open, GHashTable *positions, PvLayoutFormat format,
                         GCancellable *cancellable);

/* pv-layout-fitted.c: the format that @view has had so far. */
PvLayoutFormat pv_view_get_format (const PvView *view);

/* A new layout as from pv_layout_new(), in the orientation of @view. An automatic one takes the format that
 * is largest in @space, unless the user has arranged the boxes. */
PvLayout *pv_layout_new_fitted (PvTree *tree, const guint8 *is_open, GHashTable *positions,
                                const PvView *view, PvSize space, GCancellable *cancellable);

PvLayout *pv_layout_ref (PvLayout *self);
void pv_layout_unref (PvLayout *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PvLayout, pv_layout_unref)

#define pv_layout_get_box(self, index) (&g_array_index ((self)->boxes, PvBox, index))
#define pv_layout_get_box_of(self, item) pv_layout_get_box (self, (self)->box_of_item[item])

#define pv_layout_get_box_of_node(self, node) pv_layout_get_box_of (self, (self)->tree->item_of_node[node])

/* Puts the children of an open @group, and of the groups around it, into @positions where they now are. From
 * then on they stay there, whatever else is edited. It skips the groups that hold automatic ones. */
void pv_layout_freeze (const PvLayout *self, guint group, GHashTable *positions);

/* The innermost box at @point; that of the root if there is no other. */
const PvBox *pv_layout_pick (const PvLayout *self, PvPoint point);

/* Where a group's box has its button for opening and closing. */
PvRect pv_box_get_toggle (const PvBox *self);

/* How many output ports, or else input ports, the box shows. */
guint pv_layout_count_ports (const PvLayout *self, const PvBox *box, gboolean outputs);

/* Where one of the ports that the box shows is, on its border. */
PvPoint pv_layout_get_port (const PvLayout *self, const PvBox *box, gboolean is_output, guint port);
