/* The files that a workspace writes, one after another. */
#include "core/base/pv-file.h"
#include "ui/state/pv-workspace-private.h"

typedef struct
{
  const PvJobKind *kind;
  gpointer data;
} Writing;

static void start_next (PvWorkspace *self);

static gboolean
write_in_thread (gpointer data, PvProgressSink *progress, GError **error)
{
  const Writing *writing = data;

  return writing->kind->work (writing->data, progress, error);
}

/* The workspace still counts as writing while the end of the job is handled. */
static void
written_cb (gpointer workspace, gpointer data, const GError *error)
{
  PvWorkspace *self = workspace;
  const Writing *writing = data;

  writing->kind->done (self, writing->data, error);
  g_queue_pop_head (&self->writings);
  start_next (self);
  pv_workspace_announce_state (self);
  pv_workspace_announce_written (self, error == NULL);
}

static void
free_writing (gpointer data)
{
  Writing *writing = data;

  if (writing->kind->free_data)
    writing->kind->free_data (writing->data);
  g_free (writing);
}

static void
start_next (PvWorkspace *self)
{
  static const PvJobKind kind = { .work = write_in_thread, .done = written_cb, .free_data = free_writing };
  Writing *next = g_queue_peek_head (&self->writings);

  if (next)
    pv_job_start (&kind, self, next);
}

void
pv_workspace_queue_writing (PvWorkspace *self, const PvJobKind *kind, gpointer data)
{
  g_return_if_fail (PV_IS_WORKSPACE (self));
  g_return_if_fail (kind != NULL);

  Writing *writing = g_new (Writing, 1);

  *writing = (Writing){ .kind = kind, .data = data };
  g_queue_push_tail (&self->writings, writing);
  if (self->writings.length == 1)
    start_next (self);
  pv_workspace_announce_state (self);
}

gboolean
pv_workspace_is_writing (PvWorkspace *self)
{
  g_return_val_if_fail (PV_IS_WORKSPACE (self), FALSE);

  return self->writings.length > 0;
}

gboolean
pv_workspace_check_output (PvWorkspace *self, GFile *file, PvContent content, GError **error)
{
  g_return_val_if_fail (PV_IS_WORKSPACE (self), FALSE);
  g_return_val_if_fail (G_IS_FILE (file), FALSE);

  return pv_read_files_check_output (self->study->document->read_files, g_file_peek_path (file), content,
                                     error);
}

void
pv_workspace_write (PvWorkspace *self, GFile *file, GBytes *content)
{
  g_return_if_fail (PV_IS_WORKSPACE (self));
  g_return_if_fail (G_IS_FILE (file));
  g_return_if_fail (content != NULL);

  g_autoptr (GBytes) owned = content;
  g_autoptr (GError) error = NULL;

  if (!pv_workspace_check_output (self, file, PV_CONTENT_OTHER, &error)
      || !pv_file_write (g_file_peek_path (file), owned, &error))
    pv_workspace_warn_printf (self, _ ("The file could not be saved: %s"), error->message);
}
