#pragma once

#include "core/document/pv-history.h"
#include "ui/state/pv-workspace.h"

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

  GTask *loading;
  guint progress_source;
  GCancellable *discovering;
  GQueue writings; /* the first is at work */
  guint n_saves_due;
  PvRecovery *recovery;
  guint recovery_source;
  gboolean has_told_of_recovery;
};

/* pv-workspace-load.c */
void pv_workspace_stop_loading (PvWorkspace *self);

/* pv-workspace-save.c. @file and @document may be NULL. */
void pv_workspace_set_saved (PvWorkspace *self, GFile *file, gboolean is_document, PvDocument *document);
void pv_workspace_schedule_recovery (PvWorkspace *self);
void pv_workspace_discard_recovery (PvWorkspace *self);
