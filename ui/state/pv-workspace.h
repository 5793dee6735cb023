/* What one window has open: a study, its history, and the file that it came from. Main thread only.
 *
 * Properties, all read-only booleans:
 *   busy              a file is being loaded or written
 *   modified          the document differs from what its file holds
 *   can-undo          pv_workspace_undo() may be called
 *   can-redo          pv_workspace_redo() may be called
 *
 * Signals:
 *   opened            another graph has taken the place of the last; "changed" follows
 *   changing          "changed" is about to be emitted, and its handlers may have messages of their own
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
#include "ui/state/pv-job.h"

#define PV_TYPE_WORKSPACE (pv_workspace_get_type ())
G_DECLARE_FINAL_TYPE (PvWorkspace, pv_workspace, PV, WORKSPACE, GObject)

/* Call pv_workspace_start() once everything is listening. */
PvWorkspace *pv_workspace_new (void);

/* An empty graph. */
void pv_workspace_start (PvWorkspace *self);

/* Loads in the background, and keeps what is open if that fails. @options may be NULL. */
void pv_workspace_open (PvWorkspace *self, GFile *file, const PvOptions *options);

/* The same for a log or a RunMetadata. pv_workspace_open() also lays one over the graph, if there is any. */
void pv_workspace_open_observation (PvWorkspace *self, GFile *file);

/* With NULL it takes the evidence away. The machine becomes that of @observation, as an edit. */
void pv_workspace_observe (PvWorkspace *self, PvObservation *observation);

/* Reads the graph again in the background, or with a @graph_name another from its file. That is an edit. */
void pv_workspace_reload (PvWorkspace *self, const char *graph_name);

/* Takes @file for the document's model, in the background. That is an edit. */
void pv_workspace_relocate (PvWorkspace *self, GFile *file);

/* NULL unless a file is being loaded. */
PvProgressSink *pv_workspace_get_watch (PvWorkspace *self);
void pv_workspace_cancel_loading (PvWorkspace *self);

/* Takes @orphan, and opens its copy as unsaved work. */
void pv_workspace_recover (PvWorkspace *self, PvRecovery *orphan);

/* Whether the copy of unsaved work has yet to be brought up to date after an edit. */
gboolean pv_workspace_is_recovery_due (PvWorkspace *self);

/* Why the copy of unsaved work could not be written, or NULL. The text belongs to the workspace. */
const char *pv_workspace_get_recovery_failure (PvWorkspace *self);

/* Stops loading, gives up the unsaved work for good, and emits no more signals. Files that are queued are
 * still written. It may be called more than once. */
void pv_workspace_shutdown (PvWorkspace *self);

/* Saves in the background, and tells of a failure. @done, unless NULL, is called after a success. */
void pv_workspace_save (PvWorkspace *self, GFile *file, void (*done) (gpointer data), GObject *data);

/* Starts a job of the static @kind once those queued before it are done, so that no write overtakes another.
 * The window does not close before then. It takes @data. The job's owner is the workspace, and its tick() is
 * not used. */
void pv_workspace_queue_writing (PvWorkspace *self, const PvJobKind *kind, gpointer data);

gboolean pv_workspace_is_writing (PvWorkspace *self);

gboolean pv_workspace_is_busy (PvWorkspace *self);
gboolean pv_workspace_is_modified (PvWorkspace *self);

/* NULL for a graph that has never had one. */
GFile *pv_workspace_get_file (PvWorkspace *self);

/* Whether that file is a document, which Save may replace without asking. */
gboolean pv_workspace_has_document_file (PvWorkspace *self);

/* Whether another program has since written over that document. */
gboolean pv_workspace_is_file_replaced (PvWorkspace *self);

PvStudy *pv_workspace_get_study (PvWorkspace *self);
PvDocument *pv_workspace_get_document (PvWorkspace *self);

/* The window keeps this up to date, and it is saved with the document. */
PvView *pv_workspace_get_view (PvWorkspace *self);

/* Sentences about what opening the file added, skipped or assumed. */
const GPtrArray *pv_workspace_get_notes (PvWorkspace *self);

/* Both take @document, a changed copy of the study's. An amendment is undone with the edit before it. */
void pv_workspace_edit (PvWorkspace *self, PvDocument *document);
void pv_workspace_amend (PvWorkspace *self, PvDocument *document);

/* Until they are dropped, an edit that has been previewed is not worked out a second time. */
void pv_workspace_keep_preview (PvWorkspace *self, PvDifference *preview);
void pv_workspace_drop_previews (PvWorkspace *self);

/* The previews that are kept, oldest first: an array of PvDifference that belongs to the workspace. */
const GPtrArray *pv_workspace_get_previews (PvWorkspace *self);

/* Takes @machine. */
void pv_workspace_edit_machine (PvWorkspace *self, PvMachine *machine);

/* Edits, or with no @document tells of @error and clears it. */
gboolean pv_workspace_try_edit (PvWorkspace *self, PvDocument *document, GError **error);

/* Shows the placement of @proposal, which was made of the present study, or with NULL the document's own
 * again. Its pins are no part of what is saved until they are applied, which an edit of the pins also does.
 * Undoing, or an edit that would call for another search, withdraws it. */
void pv_workspace_propose (PvWorkspace *self, PvProposal *proposal);
void pv_workspace_apply_proposal (PvWorkspace *self);
const PvProposal *pv_workspace_get_proposal (PvWorkspace *self);

/* Predictions go by what was measured from now on. The second ignores a timeline of any other step. */
void pv_workspace_set_measurements (PvWorkspace *self, PvMeasurements *measurements);
void pv_workspace_add_timings (PvWorkspace *self, const PvTimeline *timeline);

/* Whether there is an edit to undo, or a proposal to withdraw. */
gboolean pv_workspace_can_undo (PvWorkspace *self);

/* Whether there is an undone edit to make again. */
gboolean pv_workspace_can_redo (PvWorkspace *self);

/* Withdraws the proposal if there is one, and otherwise undoes the last edit. There must be one or the other.
 */
void pv_workspace_undo (PvWorkspace *self);

/* Withdraws any proposal, and makes the last undone edit again. There must be such an edit. */
void pv_workspace_redo (PvWorkspace *self);

/* Fails if writing @content to @file would destroy one of the inputs. */
gboolean pv_workspace_check_output (PvWorkspace *self, GFile *file, PvContent content, GError **error);

/* Takes @content, writes it to @file, and tells of a failure. */
void pv_workspace_write (PvWorkspace *self, GFile *file, GBytes *content);

void pv_workspace_warn (PvWorkspace *self, const char *message);
void pv_workspace_confirm (PvWorkspace *self, const char *message);
