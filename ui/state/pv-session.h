/* What one window has open: a study, its history, and the file that it came from. Main thread only.
 *
 * Signals:
 *   opened            another graph has taken the place of the last; "changed" follows
 *   changed           there is a new study
 *   observed          evidence has been laid over the graph, or taken away
 *   state-changed     loading or writing has begun or ended
 *   written (success) one file has been written, or has not
 *   progressed        every so often, while loading
 *   message (text)    something went wrong, or needs saying
 *   confirmed (text)  something went well
 */
#pragma once

#include <gio/gio.h>

#include "core/advice/pv-proposal.h"
#include "core/jobs/pv-recovery.h"
#include "core/place/pv-timeline.h"
#include "core/report/pv-difference.h"

#define PV_TYPE_SESSION (pv_session_get_type ())
G_DECLARE_FINAL_TYPE (PvSession, pv_session, PV, SESSION, GObject)

/* Call pv_session_start() once everything is listening. */
PvSession *pv_session_new (void);

/* An empty graph. */
void pv_session_start (PvSession *self);

/* Loads in the background, and keeps what is open if that fails. @options may be NULL. */
void pv_session_open (PvSession *self, GFile *file, const PvOptions *options);

/* The same for a log or a RunMetadata. pv_session_open() also lays one over the graph, if there is any. */
void pv_session_open_observation (PvSession *self, GFile *file);

/* With NULL it takes the evidence away. The machine becomes that of @observation, as an edit. */
void pv_session_observe (PvSession *self, PvObservation *observation);

/* Reads the graph again in the background, or with a @graph_name another from its file. That is an edit. */
void pv_session_reload (PvSession *self, const char *graph_name);

/* Takes @file for the document's model, in the background. That is an edit. */
void pv_session_relocate (PvSession *self, GFile *file);

/* NULL unless a file is being loaded. */
PvWatch *pv_session_get_watch (PvSession *self);
void pv_session_cancel_loading (PvSession *self);

/* Takes @orphan, and opens its copy as unsaved work. */
void pv_session_recover (PvSession *self, PvRecovery *orphan);

/* Stops loading, and gives up the unsaved work for good. */
void pv_session_close (PvSession *self);

/* Saves in the background, and tells of a failure. @done, unless NULL, is called after a success. */
void pv_session_save (PvSession *self, GFile *file, void (*done) (gpointer data), GObject *data);

/* Runs @task in a thread once those before it are done, so that no write overtakes another. The window does
 * not close before then. The session is the task's source object. */
void pv_session_queue_writing (PvSession *self, GTask *task, GTaskThreadFunc func);
gboolean pv_session_is_writing (PvSession *self);

gboolean pv_session_is_busy (PvSession *self);
gboolean pv_session_is_modified (PvSession *self);

/* NULL for a graph that has never had one. */
GFile *pv_session_get_file (PvSession *self);

/* Whether that file is a document, which Save may replace without asking. */
gboolean pv_session_has_document_file (PvSession *self);

/* Whether another program has since written over that document. */
gboolean pv_session_is_file_replaced (PvSession *self);

PvStudy *pv_session_get_study (PvSession *self);
PvDocument *pv_session_get_document (PvSession *self);

/* The window keeps this up to date, and it is saved with the document. */
PvView *pv_session_get_view (PvSession *self);

/* Sentences about what opening the file added, skipped or assumed. */
const GPtrArray *pv_session_get_notes (PvSession *self);

/* Both take @document, a changed copy of the study's. An amendment is undone with the edit before it. */
void pv_session_edit (PvSession *self, PvDocument *document);
void pv_session_amend (PvSession *self, PvDocument *document);

/* Until they are dropped, an edit that has been previewed is not worked out a second time. */
void pv_session_keep_preview (PvSession *self, PvDifference *preview);
void pv_session_drop_previews (PvSession *self);

/* Takes @machine. */
void pv_session_edit_machine (PvSession *self, PvMachine *machine);

/* Edits, or with no @document tells of @error and clears it. */
gboolean pv_session_try_edit (PvSession *self, PvDocument *document, GError **error);

/* Shows the placement of @proposal, which was made of the present study, or with NULL the document's own
 * again. Its pins are no part of what is saved until they are applied, which an edit of the pins also does.
 * Undoing, or an edit that would call for another search, withdraws it. */
void pv_session_propose (PvSession *self, PvProposal *proposal);
void pv_session_apply_proposal (PvSession *self);
const PvProposal *pv_session_get_proposal (PvSession *self);

/* Predictions go by what was measured from now on. The second ignores a timeline of any other step. */
void pv_session_set_measurements (PvSession *self, PvMeasurements *measurements);
void pv_session_learn (PvSession *self, const PvTimeline *timeline);

/* -1 is undo and 1 redo. */
gboolean pv_session_can_step (PvSession *self, int direction);
void pv_session_step (PvSession *self, int direction);

/* Fails if writing @content to @file would destroy one of the inputs. */
gboolean pv_session_check_output (PvSession *self, GFile *file, PvContent content, GError **error);

/* Takes @content, writes it to @file, and tells of a failure. */
void pv_session_write (PvSession *self, GFile *file, GBytes *content);

void pv_session_tell (PvSession *self, const char *message);
void pv_session_confirm (PvSession *self, const char *message);
