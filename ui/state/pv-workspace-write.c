/* The files that a workspace writes, one after another. */
#include "core/base/pv-file.h"
#include "ui/state/pv-workspace-private.h"

typedef struct
{
  GTask *task;
  GTaskThreadFunc func;
} Writing;

static void
start_next (PvWorkspace *self)
{
  const Writing *next = g_queue_peek_head (&self->writings);

  if (next)
    g_task_run_in_thread (next->task, next->func);
}

/* This comes after the task's own callback. */
static void
completed_cb (PvWorkspace *self)
{
  g_autofree Writing *writing = g_queue_pop_head (&self->writings);
  g_autoptr (GTask) task = writing->task;

  start_next (self);
  pv_workspace_announce_state (self);
  pv_workspace_announce_written (self, !g_task_had_error (task));
}

void
pv_workspace_queue_writing (PvWorkspace *self, GTask *task, GTaskThreadFunc func)
{
  Writing writing = { .task = g_object_ref (task), .func = func };

  g_signal_connect_swapped (task, "notify::completed", G_CALLBACK (completed_cb), self);
  g_queue_push_tail (&self->writings, g_memdup2 (&writing, sizeof writing));
  if (self->writings.length == 1)
    start_next (self);
  pv_workspace_announce_state (self);
}

gboolean
pv_workspace_is_writing (PvWorkspace *self)
{
  return self->writings.length > 0;
}

gboolean
pv_workspace_check_output (PvWorkspace *self, GFile *file, PvContent content, GError **error)
{
  return pv_read_files_check_output (self->study->document->read_files, g_file_peek_path (file), content,
                                     error);
}

void
pv_workspace_write (PvWorkspace *self, GFile *file, GBytes *content)
{
  g_autoptr (GBytes) owned = content;
  g_autoptr (GError) error = NULL;

  if (!pv_workspace_check_output (self, file, PV_CONTENT_OTHER, &error)
      || !pv_file_write (g_file_peek_path (file), owned, &error))
    pv_workspace_warn (self, error->message);
}
