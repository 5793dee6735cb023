/* What the files of the executor share. */
#pragma once

#include <pthread.h>

#include "core/run/pv-copy-route.h"
#include "core/run/pv-executor.h"

typedef enum
{
  PV_PHASE_SET_UP,
  PV_PHASE_STEP,
  PV_PHASE_END,
} PvPhase;

typedef struct
{
  const PvInstruction *instruction;
  PvLaunch launch;
  PvCopyRoute route; /* of what it sends */
  GBytes *staging;   /* host memory that what it copies passes through; or NULL */
  PvEvent event;
} PvTask;

/* A device's instructions, in the program's order, so that no two queues can wait for each other. */
typedef struct
{
  PvExecutor *executor;
  PvOpenDevice device; /* without a context, if the program does not use it */
  GThread *thread;
  GArray *tasks;
  GPtrArray *agenda[PV_PHASE_END]; /* those that each phase has to see to */
  gint n_done;                     /* atomic; of the agenda under way */
  guint n_told;                    /* of those, to the watcher */
  const char *activity;            /* atomic */
  pthread_cond_t delivered;        /* its own, so that a copy does not wake every device */
  double run_ahead;                /* the work that may be launched before waiting for the device */

  gpointer workspace;
  gsize workspace_size;
  gsize held;
  gsize peak;
} PvQueue;

/* Only its device's thread touches one, but for the sender that fills it. */
typedef struct
{
  PvAddress address;
  gboolean has_own_block; /* and so lies neither in the workspace nor in @pinned */
  GBytes *pinned;         /* for a buffer of the host that a GPU reads or writes on every step */
  guint n_readers;        /* those that may still need it */
  guint64 arrival;        /* the round in which it was last sent; under the lock */
} PvStorage;

struct PvExecutor
{
  const PvPlacement *placement;
  const PvProgram *program;
  PvQueue *queues; /* by device */
  guint n_queues;
  PvStorage *storage; /* by buffer */
  GPtrArray *results; /* PvTensor, which the downloads fill */
  gint stopped;       /* atomic */

  /* Not GLib's locks, which ThreadSanitizer cannot see. */
  pthread_mutex_t lock; /* guards what follows */
  pthread_cond_t changed;
  pthread_cond_t finished;
  PvPhase phase;
  guint64 round; /* 1 is the set-up, and the steps follow */
  gboolean is_timed;
  gint64 began;
  guint n_busy;
  GError *error;
  guint culprit;
};

#define pv_executor_get_buffer(self, index) pv_program_get_buffer ((self)->program, index)
#define pv_executor_get_owner(self, buffer) (&(self)->queues[pv_executor_get_buffer (self, buffer)->device])

/* Puts "NODE (OP) on DEVICE: " before the message, remembers the node, and returns FALSE. */
gboolean pv_executor_blame (PvExecutor *self, guint node, GError **error);

/* Takes @error, and makes every queue give up. @node is to blame, unless it is PV_NONE. */
void pv_executor_stop (PvExecutor *self, guint node, GError *error);

/* pv-storage.c: the memory of the devices, of which these keep count. */
gboolean pv_storage_set_aside (PvExecutor *self, GError **error);
gboolean pv_storage_give_block (PvExecutor *self, guint buffer, GError **error);
void pv_storage_release (PvExecutor *self, guint buffer);
void pv_queue_hold (PvQueue *self, gsize size);
GBytes *pv_queue_allocate_on_host (const PvQueue *self, gsize size, GError **error);

/* pv-transfer.c: the instructions that copy. */
gboolean pv_queue_find_routes (PvQueue *self, GError **error); /* before any queue has started */
gboolean pv_queue_stage_upload (PvQueue *self, PvTask *task, GError **error);
gboolean pv_queue_upload (PvQueue *self, const PvTask *task, GError **error);
gboolean pv_queue_download (PvQueue *self, const PvTask *task, GError **error);
gboolean pv_queue_send (PvQueue *self, PvTask *task, GError **error);
void pv_queue_await (PvQueue *self, const PvTask *task);

/* pv-queue.c: the thread's function, which works through each phase that the executor starts. */
gpointer pv_queue_serve (gpointer queue);
void pv_queue_discard (PvQueue *self, PvTask *task);

/* For the bytes of pv_queue_allocate_on_host(), which are there to be written. */
static inline gpointer
pv_get_host_pointer (GBytes *bytes)
{
  return (gpointer) g_bytes_get_data (bytes, NULL);
}
