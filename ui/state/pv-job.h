/* Work that is done on a thread of GLib's pool, and whose end is handled on the main thread.
 *
 * A job's data holds its inputs, and the work leaves its results there too. The functions below are for the
 * main thread only.
 */
#pragma once

#include "core/base/pv-progress-sink.h"

#define PV_JOB_DEFAULT_TICK_MS 80

typedef struct PvJob PvJob;

typedef struct
{
  /* Runs on the worker thread. It should stop soon after the cancellable of @progress is cancelled. */
  gboolean (*work) (gpointer data, PvProgressSink *progress, GError **error);

  /* Runs on the main thread after the work, unless the job was abandoned. @error is NULL after a success. */
  void (*done) (gpointer owner, gpointer data, const GError *error);

  /* Runs on the main thread every @tick_ms until the job is done or abandoned. It may be NULL. */
  void (*tick) (gpointer owner, gpointer data);
  guint tick_ms;

  /* Runs on the main thread last of all, even if the job was abandoned. It may be NULL. */
  GDestroyNotify free_data;
} PvJobKind;

/* Starts a job of the static @kind. It takes @data, and holds a reference to the GObject @owner until the
 * work has ended. The job frees itself, so the result may be used only until done() is called or the job is
 * abandoned. */
PvJob *pv_job_start (const PvJobKind *kind, gpointer owner, gpointer data);

/* Asks the work to stop early. done() is still called. */
void pv_job_cancel (PvJob *self);

/* Asks the work to stop early, and lets it end unheard. Sets *@job to NULL, and does nothing if it is NULL
 * already. */
void pv_job_abandon (PvJob **job);

/* The data that the job was started with, which still belongs to the job. */
gpointer pv_job_get_data (PvJob *self);

/* Where the work reports how far it has come. It belongs to the job. */
PvProgressSink *pv_job_get_progress (PvJob *self);
