/* The workspace's file, and the copy of unsaved work that is kept for recovery. */
#include "core/document/pv-document-json.h"
#include "ui/state/pv-workspace-private.h"

#define RECOVERY_DELAY_MS 400

typedef struct
{
  GFile *file;
  PvDocument *document;
  PvDocument *with_view;
  GPtrArray *history; /* tells afterwards whether the same graph is still open */
  void (*done) (gpointer data);
  GObject *data;
} Save;

static PvDocument *
dup_with_view (PvWorkspace *self)
{
  PvDocument *document = pv_document_copy (pv_history_get_current (&self->history));

  pv_document_set_view (document, &self->view);
  return document;
}

static void
tell_once_of_failed_recovery (PvWorkspace *self)
{
  const char *failure = pv_recovery_get_failure (self->recovery);

  if (!failure || self->has_told_of_recovery)
    return;
  self->has_told_of_recovery = TRUE;
  pv_workspace_warn_printf (self, _ ("Unsaved work would not survive a crash, so save often. %s"), failure);
}

static gboolean
keep_for_recovery_cb (gpointer data)
{
  PvWorkspace *self = data;
  g_autoptr (PvDocument) document = NULL;
  g_autofree char *uri = self->file ? g_file_get_uri (self->file) : g_strdup ("");

  self->recovery_source = 0;
  if (!pv_workspace_is_modified (self))
    {
      pv_recovery_discard (self->recovery);
      return G_SOURCE_REMOVE;
    }

  document = dup_with_view (self);
  tell_once_of_failed_recovery (self);
  pv_recovery_keep (self->recovery, document, uri, self->etag);
  return G_SOURCE_REMOVE;
}

void
pv_workspace_schedule_recovery (PvWorkspace *self)
{
  if (self->recovery && !self->recovery_source)
    self->recovery_source = g_timeout_add (RECOVERY_DELAY_MS, keep_for_recovery_cb, self);
}

void
pv_workspace_discard_recovery (PvWorkspace *self)
{
  g_clear_handle_id (&self->recovery_source, g_source_remove);
  if (self->recovery)
    pv_recovery_discard (self->recovery);
  g_clear_pointer (&self->recovery, pv_recovery_free);
}

gboolean
pv_workspace_is_recovery_due (PvWorkspace *self)
{
  g_return_val_if_fail (PV_IS_WORKSPACE (self), FALSE);

  return self->recovery_source != 0;
}

const char *
pv_workspace_get_recovery_failure (PvWorkspace *self)
{
  g_return_val_if_fail (PV_IS_WORKSPACE (self), NULL);

  return self->recovery ? pv_recovery_get_failure (self->recovery) : NULL;
}

static char *
dup_etag (PvWorkspace *self)
{
  g_autoptr (GFileInfo) info = NULL;

  if (!self->has_document_file)
    return NULL;
  info = g_file_query_info (self->file, G_FILE_ATTRIBUTE_ETAG_VALUE, G_FILE_QUERY_INFO_NONE, NULL, NULL);
  return info ? g_strdup (g_file_info_get_etag (info)) : NULL;
}

gboolean
pv_workspace_is_file_replaced (PvWorkspace *self)
{
  g_return_val_if_fail (PV_IS_WORKSPACE (self), FALSE);

  g_autofree char *etag = dup_etag (self);

  return self->n_saves_due == 0 && etag && g_strcmp0 (etag, self->etag) != 0;
}

void
pv_workspace_set_saved (PvWorkspace *self, GFile *file, gboolean is_document, PvDocument *document)
{
  g_set_object (&self->file, file);
  self->has_document_file = is_document && file && g_file_is_native (file);
  g_free (self->etag);
  self->etag = dup_etag (self);
  g_clear_pointer (&self->saved, pv_document_unref);
  self->saved = document ? pv_document_ref (document) : NULL;
}

static void
free_save (gpointer data)
{
  Save *save = data;

  g_object_unref (save->file);
  pv_document_unref (save->document);
  pv_document_unref (save->with_view);
  g_ptr_array_unref (save->history);
  g_clear_object (&save->data);
  g_free (save);
}

static gboolean
save_in_thread (gpointer data, PvProgressSink *progress, GError **error)
{
  const Save *save = data;

  return pv_document_save (save->with_view, g_file_peek_path (save->file), error);
}

static void
tell_of_failed_save (PvWorkspace *self, const GError *error)
{
  pv_workspace_warn_printf (self, _ ("The document was not saved, and any older file is as it was. %s"),
                            error->message);

  /* A full disk fails both, and the advice to save often must not replace this. */
  if (pv_workspace_get_recovery_failure (self))
    self->has_told_of_recovery = TRUE;
}

static void
saved_cb (gpointer workspace, gpointer data, const GError *error)
{
  PvWorkspace *self = workspace;
  const Save *save = data;

  self->n_saves_due--;
  if (error)
    {
      tell_of_failed_save (self, error);
      return;
    }

  if (save->history == self->history.documents)
    {
      pv_read_files_add (save->document->read_files, g_file_peek_path (save->file), PV_CONTENT_DOCUMENT);
      pv_workspace_set_saved (self, save->file, TRUE, save->document);
      pv_workspace_schedule_recovery (self);
    }
  if (save->done)
    save->done (save->data);
}

void
pv_workspace_save (PvWorkspace *self, GFile *file, void (*done) (gpointer data), GObject *data)
{
  g_return_if_fail (PV_IS_WORKSPACE (self));
  g_return_if_fail (G_IS_FILE (file));

  static const PvJobKind kind = { .work = save_in_thread, .done = saved_cb, .free_data = free_save };
  Save *save = g_new (Save, 1);

  *save = (Save){
    .file = g_object_ref (file),
    .document = pv_document_ref (pv_history_get_current (&self->history)),
    .with_view = dup_with_view (self),
    .history = g_ptr_array_ref (self->history.documents),
    .done = done,
    .data = data ? g_object_ref (data) : NULL,
  };
  self->n_saves_due++;
  pv_workspace_queue_writing (self, &kind, save);
}

gboolean
pv_workspace_is_modified (PvWorkspace *self)
{
  g_return_val_if_fail (PV_IS_WORKSPACE (self), FALSE);

  return self->saved != pv_history_get_current (&self->history);
}

GFile *
pv_workspace_get_file (PvWorkspace *self)
{
  g_return_val_if_fail (PV_IS_WORKSPACE (self), NULL);

  return self->file;
}

gboolean
pv_workspace_has_document_file (PvWorkspace *self)
{
  g_return_val_if_fail (PV_IS_WORKSPACE (self), FALSE);

  return self->has_document_file;
}
