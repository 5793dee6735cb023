/* Copies of unsaved work, in the user's state folder. A running program holds a lock on its copy, so one
 * that is not locked was left by a crash. */
#pragma once

#include "core/study/pv-open.h"

typedef struct PvRecovery PvRecovery;

/* Makes no file until there is something to keep. */
PvRecovery *pv_recovery_new (void);

/* Takes over the newest copy that a crash left; NULL if there is none. */
PvRecovery *pv_recovery_adopt_orphan (void);

/* Waits for the writing to end, and leaves the copy if there is one. */
void pv_recovery_free (PvRecovery *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PvRecovery, pv_recovery_free)

/* Both work in the background. @uri, or "", is that of the user's file. @etag is the entity tag that the file
 * had when it was last read or saved, or NULL unless it is a document. */
void pv_recovery_keep (PvRecovery *self, PvDocument *document, const char *uri, const char *etag);
void pv_recovery_discard (PvRecovery *self);

/* Why the last write that has ended failed, or NULL. */
const char *pv_recovery_get_failure (PvRecovery *self);

/* The copy's main file, which is there once a write has succeeded. */
const char *pv_recovery_get_path (const PvRecovery *self);

/* Of an orphan: the work in it, on any thread, and what it was kept with. */
PvStudy *pv_recovery_open (const PvRecovery *self, GPtrArray *notes, PvProgressSink *progress,
                           GError **error);
const char *pv_recovery_get_uri (const PvRecovery *self);
const char *pv_recovery_get_etag (const PvRecovery *self);
