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

/* An instruction, with what its queue has prepared for it. */
typedef struct
{
  const PvInstruction *instruction;
  PvLaunch launch;
  PvCopyRoute route; /* for an instruction that sends */
  GBytes *staging;   /* host memory that what it copies passes through; or NULL */
  PvEvent event;
} PvTask;

/* A device's instructions, in the program's order, so that no two queues can wait for each other. */
typedef struct
{
  PvExecutor *executor;
  PvOpenDevice device; /* without a context, if the program does not use it */
  GThread *thread;
  GArray *tasks;                   /* PvTask */
  GPtrArray *agenda[PV_PHASE_END]; /* for each phase, pointers to the tasks that it works through */
  gint n_done;                     /* atomic; the finished tasks of the present agenda */
  guint n_told;                    /* the finished tasks that the callbacks have been told of */
  const char *activity;            /* atomic; see PvLaunch */
  pthread_cond_t delivered;        /* each queue has its own, so that a copy does not wake every device */
  double run_ahead;                /* the work that may be launched before waiting for the device */

  gpointer workspace;
  gsize workspace_size;
  gsize held; /* the bytes of the device's memory that are in use */
  gsize peak; /* the most that @held has been */
} PvQueue;

/* Where a buffer lies. Only its device's thread touches this, but for the sender that fills the buffer. */
typedef struct
{
  PvAddress address;
  gboolean has_own_block; /* and so lies neither in the workspace nor in @pinned */
  GBytes *pinned;         /* for a buffer of the host that a GPU reads or writes on every step */
  guint n_readers;        /* the instructions that may still need it */
  guint64 arrival;        /* the round in which it was last sent; under the lock */
} PvStorage;

/* The set-up is round 1, and each step is one more round. */
#define PV_SET_UP_ROUND 1
#define PV_FIRST_STEP_ROUND 2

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
  guint64 round;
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

/* pv-storage.c: the memory of the devices. */

/* Allocates what has to exist before any queue starts: room for what is sent, the workspaces and the
 * results. */
gboolean pv_storage_set_aside (PvExecutor *self, GError **error);

/* Allocates a block for @buffer alone, unless the buffer is empty or has its memory already. */
gboolean pv_storage_give_block (PvExecutor *self, guint buffer, GError **error);

/* Releases the block or the pinned memory of @buffer, if it has either. */
void pv_storage_release (PvExecutor *self, guint buffer);

/* Counts @size more bytes as in use on the queue's device. */
void pv_queue_hold (PvQueue *self, gsize size);

/* Host memory that the queue's device copies quickly, owned by the caller; NULL if there is no room. */
GBytes *pv_queue_allocate_on_host (const PvQueue *self, gsize size, GError **error);

/* pv-transfer.c: the instructions that copy. */

/* Finds the route of each task that sends. Call it before any queue has started. */
gboolean pv_queue_find_routes (PvQueue *self, GError **error);

/* Copies the tensor of an upload into the staging memory of @task, if the device needs it there. */
gboolean pv_queue_stage_upload (PvQueue *self, PvTask *task, GError **error);

/* Writes the tensor of an upload into its buffer. */
gboolean pv_queue_upload (PvQueue *self, const PvTask *task, GError **error);

/* Reads the buffer of a download into its result. */
gboolean pv_queue_download (PvQueue *self, const PvTask *task, GError **error);

/* Copies a buffer to another device, and wakes that device's queue. */
gboolean pv_queue_send (PvQueue *self, PvTask *task, GError **error);

/* Waits until the buffer has arrived in this round, or the executor has failed. */
void pv_queue_await (PvQueue *self, const PvTask *task);

/* pv-queue.c: a device's thread. */

/* The function of the thread of a PvQueue. It works through each phase that the executor starts. */
gpointer pv_queue_serve (gpointer queue);

/* Frees the prepared launch and the staging memory of @task. */
void pv_queue_discard (PvQueue *self, PvTask *task);

/* A pointer through which to write to @bytes, which come from pv_queue_allocate_on_host(). */
static inline gpointer
pv_get_host_pointer (GBytes *bytes)
{
  return (gpointer) g_bytes_get_data (bytes, NULL);
}
