/* What the files of PvWorkspace share. */
#pragma once

#include "core/document/pv-history.h"
#include "ui/state/pv-workspace.h"

/* The signals that carry no value. pv-workspace.h says what each means. */
typedef enum
{
  PV_WORKSPACE_OPENED,
  PV_WORKSPACE_CHANGING,
  PV_WORKSPACE_CHANGED,
  PV_WORKSPACE_OBSERVED,
  PV_WORKSPACE_STATE_CHANGED,
  PV_WORKSPACE_PROGRESSED,
  PV_WORKSPACE_N_EVENTS
} PvWorkspaceEvent;

typedef enum
{
  PV_WORKSPACE_PROP_BUSY = 1,
  PV_WORKSPACE_PROP_MODIFIED,
  PV_WORKSPACE_PROP_CAN_UNDO,
  PV_WORKSPACE_PROP_CAN_REDO,
  PV_WORKSPACE_N_PROPS
} PvWorkspaceProperty;

struct _PvWorkspace
{
  GObject parent_instance;

  GFile *file;
  char *etag; /* that the file had when it was last opened or saved */
  gboolean has_document_file;
  PvStudy *study;
  PvProposal *proposal; /* whose pins the study has on top of the history's document, or NULL */
  PvHistory history;
  PvDocument *saved; /* what the file holds; NULL after a recovery */
  PvView view;
  GPtrArray *notes;
  GPtrArray *previews; /* PvDifference */

  PvJob *loading;
  struct PvLoad *postponed; /* until the user has named a Python; or NULL */
  GCancellable *discovering;
  GQueue writings; /* the first is at work */
  guint n_saves_due;
  PvRecovery *recovery;
  guint recovery_source;
  gboolean has_told_of_recovery;

  gboolean published[PV_WORKSPACE_N_PROPS]; /* the properties, as they were last notified */
  gboolean is_shut_down;
};

/* pv-workspace.c. None of these emits anything once the workspace has been shut down. */

/* Emits the signal of @event. */
void pv_workspace_emit (PvWorkspace *self, PvWorkspaceEvent event);

/* Emits "changing", notifies the properties that have changed, and emits "changed". */
void pv_workspace_announce_study (PvWorkspace *self);

/* Notifies the properties that have changed, and emits "state-changed". */
void pv_workspace_announce_state (PvWorkspace *self);

/* Emits "python-needed". */
void pv_workspace_ask_for_python (PvWorkspace *self, const char *path);

/* Emits "written". */
void pv_workspace_announce_written (PvWorkspace *self, gboolean has_succeeded);

/* pv-workspace-load.c */

/* Abandons the load that is under way, if there is one, without emitting anything. */
void pv_workspace_stop_loading (PvWorkspace *self);

/* pv-workspace-save.c */

/* Notes that @file holds @document, and keeps a reference to both. Either may be NULL. */
void pv_workspace_set_saved (PvWorkspace *self, GFile *file, gboolean is_document, PvDocument *document);

/* Brings the copy of unsaved work up to date after a short delay. */
void pv_workspace_schedule_recovery (PvWorkspace *self);

/* Deletes the copy of unsaved work. */
void pv_workspace_discard_recovery (PvWorkspace *self);
