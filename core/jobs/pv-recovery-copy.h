/* A document that is written again after each edit, at a cost in step with what has changed. Its tensors, and
 * the nodes of a large graph, lie in packs: files beside it, whose names begin with its own. A pack never
 * changes, and the document's own file is replaced last, so a crash leaves one whole state or the other. */
#pragma once

#include "core/document/pv-document.h"

/* The lock has this suffix. It is the one file beside a copy that the copy never removes. */
#define PV_RECOVERY_LOCK_SUFFIX ".lock"

/* For one thread at a time. */
typedef struct PvRecoveryCopy PvRecoveryCopy;

PvRecoveryCopy *pv_recovery_copy_new (const char *path);
void pv_recovery_copy_free (PvRecoveryCopy *self);

/* Replaces the copy with @document, to which it keeps a reference. If it fails, the last copy stays whole. */
gboolean pv_recovery_copy_write (PvRecoveryCopy *self, PvDocument *document, GError **error);

/* Removes all its files, among them any that a crash left half written. */
void pv_recovery_copy_remove (PvRecoveryCopy *self);

/* Any thread. The copy at @path as the text of one ordinary document, which the caller owns. */
GBytes *pv_recovery_copy_read (const char *path, GError **error);
