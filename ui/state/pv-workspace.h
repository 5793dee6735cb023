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
 *   exported (path)   that was the writing of a file which other programs can show
 *   python-needed (path)
 *                     that file is a Keras model, and pv_workspace_resume_with_python() goes on with it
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

/* A workspace with no study yet, which the caller owns. Call pv_workspace_start() once everything is
 * listening. */
PvWorkspace *pv_workspace_new (void);

/* Puts an empty graph in place of what is open. */
void pv_workspace_start (PvWorkspace *self);

/* Loads @file in the background, and keeps what is open if that fails. A log or a RunMetadata is laid over
 * the graph, if one is open. @options is copied, and may be NULL. */
void pv_workspace_open (PvWorkspace *self, GFile *file, const PvOptions *options);

/* Loads a log or a RunMetadata in the background, and lays it over the graph. */
void pv_workspace_open_observation (PvWorkspace *self, GFile *file);

/* Lays @observation over the graph and keeps a reference to it, or with NULL takes the evidence away. The
 * machine becomes that of @observation, as an edit. */
void pv_workspace_observe (PvWorkspace *self, PvObservation *observation);

/* Reads the graph again in the background, or with a @graph_name another from its file. That is an edit. */
void pv_workspace_reload (PvWorkspace *self, const char *graph_name);

/* Takes @file for the document's model, in the background. That is an edit. */
void pv_workspace_relocate (PvWorkspace *self, GFile *file);

/* Takes up the load that last emitted "python-needed", and has @python read the file. The user has to have
 * agreed, since that can run code from the file. */
void pv_workspace_resume_with_python (PvWorkspace *self, const char *python);

/* The progress of the file that is being loaded, or NULL if none is. It lasts until the load ends. */
PvProgressSink *pv_workspace_get_watch (PvWorkspace *self);

/* Abandons the load that is under way, if there is one, and keeps what is open. */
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

/* Saves the document to @file in the background, and tells of a failure. After a success it calls @done with
 * @data, to which it holds a reference until then. Both may be NULL. */
void pv_workspace_save (PvWorkspace *self, GFile *file, void (*done) (gpointer data), GObject *data);

/* Starts a job of the static @kind once those queued before it are done, so that no write overtakes another.
 * The window does not close before then. It takes @data. The job's owner is the workspace, and its tick() is
 * not used. */
void pv_workspace_queue_writing (PvWorkspace *self, const PvJobKind *kind, gpointer data);

/* Whether any file is being written, or waits to be. */
gboolean pv_workspace_is_writing (PvWorkspace *self);

/* Whether a file is being loaded or written. */
gboolean pv_workspace_is_busy (PvWorkspace *self);

/* Whether the document differs from what its file holds. */
gboolean pv_workspace_is_modified (PvWorkspace *self);

/* The file that was last opened or saved, which belongs to the workspace. NULL for a graph that has never had
 * one. */
GFile *pv_workspace_get_file (PvWorkspace *self);

/* Whether the workspace's file is a document, which Save may replace without asking. */
gboolean pv_workspace_has_document_file (PvWorkspace *self);

/* Whether another program has written over the document's file since it was opened or saved. */
gboolean pv_workspace_is_file_replaced (PvWorkspace *self);

/* The study on show, with any proposed pins. It is borrowed, and lasts until the next change. */
PvStudy *pv_workspace_get_study (PvWorkspace *self);

/* The document of the study on show. It is borrowed, and lasts until the next change. */
PvDocument *pv_workspace_get_document (PvWorkspace *self);

/* The zoom, the open groups and the filter. They belong to the workspace, the window keeps them up to date,
 * and they are saved with the document. */
PvView *pv_workspace_get_view (PvWorkspace *self);

/* Sentences about what opening the file added, skipped or assumed: an array of strings that belongs to the
 * workspace. */
const GPtrArray *pv_workspace_get_notes (PvWorkspace *self);

/* Takes @document, a changed copy of the study's, and shows it as a new step to undo. */
void pv_workspace_edit (PvWorkspace *self, PvDocument *document);

/* Takes @document, a changed copy of the study's, and shows it. It is undone together with the edit before
 * it. */
void pv_workspace_amend (PvWorkspace *self, PvDocument *document);

/* Keeps a reference to @preview, so that the edit it stands for is not worked out a second time. Only the
 * first few are kept. */
void pv_workspace_keep_preview (PvWorkspace *self, PvDifference *preview);

/* Lets go of the previews that pv_workspace_keep_preview() has kept. */
void pv_workspace_drop_previews (PvWorkspace *self);

/* The previews that are kept, oldest first: an array of PvDifference that belongs to the workspace. */
const GPtrArray *pv_workspace_get_previews (PvWorkspace *self);

/* Takes @machine, and makes it the document's, as an edit. */
void pv_workspace_edit_machine (PvWorkspace *self, PvMachine *machine);

/* Takes @document and makes it an edit. If it is NULL, shows *@error as a warning instead, and returns FALSE.
 * Either way it clears *@error. */
gboolean pv_workspace_try_edit (PvWorkspace *self, PvDocument *document, GError **error);

/* Shows the placement of @proposal, which was made of the present study, or with NULL the document's own
 * again. Its pins are no part of what is saved until they are applied, which an edit of the pins also does.
 * Undoing, or an edit that would call for another search, withdraws it. */
void pv_workspace_propose (PvWorkspace *self, PvProposal *proposal);

/* Makes the proposed pins the document's own, as an edit. */
void pv_workspace_apply_proposal (PvWorkspace *self);

/* The proposal on show, or NULL. It is borrowed, and lasts until the next change. */
const PvProposal *pv_workspace_get_proposal (PvWorkspace *self);

/* Makes predictions go by @measurements from now on, and keeps a reference to them. */
void pv_workspace_set_measurements (PvWorkspace *self, PvMeasurements *measurements);

/* Makes predictions go by the times in @timeline from now on. A timeline of any other step is ignored. */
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

/* Emits "message" with @message, one or more whole sentences on what went wrong or needs saying. */
void pv_workspace_warn (PvWorkspace *self, const char *message);

/* Emits "message" with a formatted sentence. An error of the core is not a sentence, so @format says what has
 * failed and takes the error as its cause, as in "The file could not be opened: %s". */
void pv_workspace_warn_printf (PvWorkspace *self, const char *format, ...) G_GNUC_PRINTF (2, 3);

/* Emits "confirmed" with @message, which says what went well. */
void pv_workspace_confirm (PvWorkspace *self, const char *message);

/* Emits "confirmed" with @message, and then "exported" with @path unless that is NULL. */
void pv_workspace_confirm_file (PvWorkspace *self, const char *message, const char *path);
