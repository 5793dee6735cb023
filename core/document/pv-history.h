/* Undo and redo: a list of snapshots, which share all that an edit left alone. */
#pragma once

#include "core/document/pv-document.h"

/* An edit of a graph of 40,000 nodes keeps about 4 MB, so this is over 100 of those. */
#define PV_HISTORY_MAX_BYTES ((gsize) 500 * 1000 * 1000)

typedef struct
{
  GPtrArray *documents;
  guint current;
  gsize max_bytes; /* of what the earlier documents do not share with later ones */
} PvHistory;

/* Forgets all but @document. All zeros is a valid history to begin with. */
void pv_history_reset (PvHistory *self, PvDocument *document);
void pv_history_clear (PvHistory *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (PvHistory, pv_history_clear)

/* Drops what could be redone. If @amends, the document takes the place of the current one. Then drops the
 * oldest steps that exceed @max_bytes, but never the last. */
void pv_history_push (PvHistory *self, PvDocument *document, gboolean amends);

/* The current document, which is borrowed. */
PvDocument *pv_history_get_current (const PvHistory *self);

/* Whether there is a step to undo, if @direction is -1, or to redo, if it is 1. */
gboolean pv_history_can_step (const PvHistory *self, int direction);

/* Undoes a step if @direction is -1, and redoes one if it is 1. Returns the current document, which is
 * borrowed. */
PvDocument *pv_history_step (PvHistory *self, int direction);
