/* Edits as the user makes them on a picture: what is on show stays where it is, and what is new gets
 * selected. Those that take no GError tell the workspace of a refusal. All need the graph view to have a
 * picture. */
#pragma once

#include "core/document/pv-edit.h"
#include "ui/state/pv-graph-view.h"

/* What a new node is to be connected to: an output that it reads, or else an input that it feeds. */
typedef struct
{
  const char *node; /* interned; NULL for nothing */
  gboolean is_output;
  int port;
} PvSocket;

/* Adds a node with its middle at @at, to the open group there. It moves aside if a box is in its way. */
void pv_drawing_add (PvGraphView *graph_view, const char *op, PvPoint at, PvSocket socket);

/* Connects, and first frees the input @loosened, if that names a node. With no @source.node it only frees. */
PvDocument *pv_drawing_connect (PvGraphView *graph_view, PvInput source, PvSocket target, PvSocket loosened,
                                GError **error);

/* A document in which the selection is @by away from where @from has it. */
PvDocument *pv_drawing_move (const PvLayout *from, const GArray *items, const PvDocument *document,
                             PvPoint by);
GArray *pv_drawing_list_movable (PvGraphView *graph_view);

void pv_drawing_delete (PvGraphView *graph_view);
void pv_drawing_paste (PvGraphView *graph_view, const char *text);
void pv_drawing_ungroup (PvGraphView *graph_view);
PvDocument *pv_drawing_group (PvGraphView *graph_view, const char *name, GError **error);
PvDocument *pv_drawing_rename (PvGraphView *graph_view, const PvPin *scope, gboolean is_group,
                               const char *name, GError **error);

/* Lays out again: the selected group if it was arranged by hand, and else everything, which gives TRUE. */
gboolean pv_drawing_arrange (PvGraphView *graph_view);
