#include "ui/state/pv-job.h"

struct PvJob
{
  const PvJobKind *kind;
  GObject *owner;
  gpointer data;
  PvProgressSink progress;
  GError *error; /* that the work has left */
  guint tick_source;
  gboolean is_abandoned;
};

static void
work_in_thread (GTask *task, gpointer source, gpointer job, GCancellable *cancellable)
{
  PvJob *self = job;

  g_task_return_boolean (task, self->kind->work (self->data, &self->progress, &self->error));
}

/* The task owns nothing, since the worker thread may be the last to let go of it. */
static void
ended_cb (GObject *source, GAsyncResult *result, gpointer job)
{
  PvJob *self = job;

  g_clear_handle_id (&self->tick_source, g_source_remove);
  if (!self->is_abandoned)
    self->kind->done (self->owner, self->data, self->error);

  if (self->kind->free_data)
    self->kind->free_data (self->data);
  g_clear_error (&self->error);
  g_object_unref (self->progress.cancellable);
  g_object_unref (self->owner);
  g_free (self);
}

static gboolean
tick_cb (gpointer job)
{
  PvJob *self = job;

  self->kind->tick (self->owner, self->data);
  return G_SOURCE_CONTINUE;
}

PvJob *
pv_job_start (const PvJobKind *kind, gpointer owner, gpointer data)
{
  g_return_val_if_fail (kind != NULL, NULL);
  g_return_val_if_fail (G_IS_OBJECT (owner), NULL);

  PvJob *self = g_new (PvJob, 1);
  g_autoptr (GTask) task = g_task_new (NULL, NULL, ended_cb, self);

  *self = (PvJob){
    .kind = kind,
    .owner = g_object_ref (owner),
    .data = data,
    .progress.cancellable = g_cancellable_new (),
  };
  if (kind->tick)
    self->tick_source = g_timeout_add (kind->tick_ms, tick_cb, self);
  g_task_set_task_data (task, self, NULL);
  g_task_run_in_thread (task, work_in_thread);
  return self;
}

void
pv_job_cancel (PvJob *self)
{
  g_return_if_fail (self != NULL);

  g_cancellable_cancel (self->progress.cancellable);
}

void
pv_job_abandon (PvJob **job)
{
  g_return_if_fail (job != NULL);

  PvJob *self = g_steal_pointer (job);

  if (!self)
    return;
  self->is_abandoned = TRUE;
  g_clear_handle_id (&self->tick_source, g_source_remove);
  pv_job_cancel (self);
}

gpointer
pv_job_get_data (PvJob *self)
{
  g_return_val_if_fail (self != NULL, NULL);

  return self->data;
}

PvProgressSink *
pv_job_get_progress (PvJob *self)
{
  g_return_val_if_fail (self != NULL, NULL);

  return &self->progress;
}
