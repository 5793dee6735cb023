/* Edits as the user makes them on a picture: what is on show stays where it is, and what is new gets
 * selected. Those that take no GError tell the session of a refusal. All need the stage to have a picture. */
#pragma once

#include "core/document/pv-edit.h"
#include "ui/state/pv-stage.h"

/* What a new node is to be connected to: an output that it reads, or else an input that it feeds. */
typedef struct
{
  const char *node; /* interned; NULL for nothing */
  gboolean is_output;
  int port;
} PvSocket;

/* Adds a node with its middle at @at, to the open group there. It moves aside if a box is in its way. */
void pv_drawing_add (PvStage *stage, const char *op, PvPoint at, PvSocket socket);

/* Connects, and first frees the input @loosened, if that names a node. With no @source.node it only frees. */
PvDocument *pv_drawing_connect (PvStage *stage, PvInput source, PvSocket target, PvSocket loosened,
                                GError **error);

/* A document in which the selection is @by away from where @from has it. */
PvDocument *pv_drawing_move (const PvLayout *from, const GArray *items, const PvDocument *document,
                             PvPoint by);
GArray *pv_drawing_list_movable (PvStage *stage);

void pv_drawing_delete (PvStage *stage);
void pv_drawing_paste (PvStage *stage, const char *text);
void pv_drawing_ungroup (PvStage *stage);
PvDocument *pv_drawing_group (PvStage *stage, const char *name, GError **error);
PvDocument *pv_drawing_rename (PvStage *stage, const PvPin *scope, gboolean is_group, const char *name,
                               GError **error);

/* Lays out again: the selected group if it was arranged by hand, and else everything, which gives TRUE. */
gboolean pv_drawing_arrange (PvStage *stage);
