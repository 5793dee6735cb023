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

/* A document in which @source feeds @target, after the input @loosened has been freed if that names a node.
 * With no @source.node it only frees. The caller owns the result, which is NULL with @error set if the edit
 * is refused. */
PvDocument *pv_drawing_connect (PvGraphView *graph_view, PvInput source, PvSocket target, PvSocket loosened,
                                GError **error);

/* A copy of @document in which @items, an array of guint, are @by away from where @from has them. The caller
 * owns it. */
PvDocument *pv_drawing_move (const PvLayout *from, const GArray *items, const PvDocument *document,
                             PvPoint by);

/* The selected items that can be moved: an array of guint that the caller owns. */
GArray *pv_drawing_list_movable (PvGraphView *graph_view);

/* Deletes the selection. */
void pv_drawing_delete (PvGraphView *graph_view);

/* Adds the nodes of @text, which is a GraphDef as text. */
void pv_drawing_paste (PvGraphView *graph_view, const char *text);

/* Takes the nodes of the selected group out of its name scope. Exactly one group must be selected. */
void pv_drawing_ungroup (PvGraphView *graph_view);

/* A document in which the selection is in a new scope called @name. The caller owns the result, which is NULL
 * with @error set if the edit is refused. */
PvDocument *pv_drawing_group (PvGraphView *graph_view, const char *name, GError **error);

/* A document in which the node or the group @scope is called @name. The caller owns the result, which is NULL
 * with @error set if the edit is refused. */
PvDocument *pv_drawing_rename (PvGraphView *graph_view, const PvPin *scope, gboolean is_group,
                               const char *name, GError **error);

/* Lays out the selected group again if it was arranged by hand, and otherwise everything. Returns whether it
 * was everything. */
gboolean pv_drawing_arrange (PvGraphView *graph_view);
