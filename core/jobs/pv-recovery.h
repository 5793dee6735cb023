/* Copies of unsaved work, in the user's state folder. A running program holds a lock on its copy, so one
 * that is not locked was left by a crash. */
#pragma once

#include "core/study/pv-open.h"

typedef struct PvRecovery PvRecovery;

/* Makes no file until there is something to keep. */
PvRecovery *pv_recovery_new (void);

/* Takes over the newest copy that a crash left, which the caller then owns; NULL if there is none. */
PvRecovery *pv_recovery_adopt_orphan (void);

/* Waits for the writing to end, and leaves the copy if there is one. */
void pv_recovery_free (PvRecovery *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PvRecovery, pv_recovery_free)

/* Writes a copy of @document in the background. @uri is that of the user's file, or "". @etag is the entity
 * tag that the file had when it was last read or saved, or NULL unless it is a document. */
void pv_recovery_keep (PvRecovery *self, PvDocument *document, const char *uri, const char *etag);

/* Removes the copy in the background, after any write that is under way. */
void pv_recovery_discard (PvRecovery *self);

/* Why the last write that has ended failed, or NULL. */
const char *pv_recovery_get_failure (PvRecovery *self);

/* The copy's main file, which is there once a write has succeeded. */
const char *pv_recovery_get_path (const PvRecovery *self);

/* Any thread. A new study of the work in an orphan. @notes gains a sentence on whatever is not as it was. */
PvStudy *pv_recovery_open (const PvRecovery *self, GPtrArray *notes, PvProgressSink *progress,
                           GError **error);

/* The URI that an orphan was kept with, or "". It is borrowed. */
const char *pv_recovery_get_uri (const PvRecovery *self);

/* The entity tag that an orphan was kept with, or NULL. It is borrowed. */
const char *pv_recovery_get_etag (const PvRecovery *self);
