/* What one window has open: a study, and the file that it came from. Main thread only.
 *
 * Signals:
 *   opened            another graph has taken the place of the last; "changed" follows
 *   changed           there is a new study
 *   busy-changed      loading has begun or ended
 *   message (text)    something went wrong, or needs saying
 */
#pragma once

#include <gio/gio.h>

#include "core/document/pv-open.h"

#define PV_TYPE_SESSION (pv_session_get_type ())
G_DECLARE_FINAL_TYPE (PvSession, pv_session, PV, SESSION, GObject)

PvSession *pv_session_new (void);

/* Loads in the background, and keeps what is open if that fails. @options may be NULL. */
void pv_session_open (PvSession *self, GFile *file, const PvOptions *options);
void pv_session_cancel (PvSession *self);
gboolean pv_session_is_busy (PvSession *self);

/* Both are NULL until something is open. */
GFile *pv_session_get_file (PvSession *self);
PvStudy *pv_session_get_study (PvSession *self);

/* Sentences about what opening the file added, skipped or assumed. */
const GPtrArray *pv_session_get_notes (PvSession *self);

/* Takes @document, a changed copy of the study's. */
void pv_session_edit (PvSession *self, PvDocument *document);

void pv_session_tell (PvSession *self, const char *message);
