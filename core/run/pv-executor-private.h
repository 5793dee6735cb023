/* What the files of the executor share. The caller's thread only watches. A thread of the executor's own, the
 * leader, goes through the script, and does one device's share of each routine itself. So a step or a turn on
 * one device wakes no other thread. */
#pragma once

#include <pthread.h>

#include "core/run/pv-copy-route.h"
#include "core/run/pv-executor.h"
#include "core/run/pv-plan.h"

typedef enum
{
  PV_PHASE_SET_UP,
  PV_PHASE_STEP,
  PV_N_PHASES,
} PvPhase;

typedef struct PvPart PvPart;
typedef struct PvRoutine PvRoutine;

/* An instruction, with what its queue has prepared for it. */
typedef struct
{
  const PvInstruction *instruction;
  PvLaunch launch;
  PvCopyRoute route; /* for an instruction that sends */
  GBytes *staging;   /* host memory that what it copies passes through; or NULL */
} PvTask;

/* A device, as the executor uses it. One thread at a time works on it. */
typedef struct
{
  PvExecutor *executor;
  guint index;
  PvOpenDevice device;      /* without a context, until a routine uses it */
  GThread *thread;          /* NULL until it has to work beside the leader */
  PvPart *assignment;       /* what that thread is to do next; under the lock */
  pthread_cond_t signalled; /* each queue has its own, so that a copy does not wake every device */
  const char *activity;     /* atomic; see PvLaunch */
  double run_ahead;         /* the work that may be launched before waiting for the device */

  PvMemoryBlock *workspace; /* shared by all routines, which follow each other */
  GHashTable *constants;    /* a PvTensor to the block that has its elements, for as long as that is in use */
  GHashTable *spares;       /* a size to a GPtrArray of the blocks that data have given back */
  gsize n_spare_bytes;
  gsize held; /* the bytes of the device's memory that are in use */
  gsize peak; /* the most that @held has been */
} PvQueue;

/* One device's instructions of a routine, in the program's order, so that no two queues can wait for each
 * other. */
struct PvPart
{
  PvRoutine *routine;
  PvQueue *queue;
  GArray *tasks;                  /* PvTask */
  GPtrArray *agenda[PV_N_PHASES]; /* for each phase, pointers to the tasks that it works through */
  gint n_done;                    /* atomic; the finished tasks of the present agenda */
};

/* Where a buffer lies. Only its device's thread touches this, but for the sender that fills the buffer. */
typedef struct
{
  PvMemoryBlock *block;
  gsize offset;
  gboolean is_in_workspace;
  GBytes *pinned;  /* for a buffer of the host that a GPU reads or writes on every step */
  PvDatum *datum;  /* borrowed: what an imported buffer stands for, while the routine runs */
  guint n_readers; /* the instructions that may still need it */
  guint64 arrival; /* the round in which it was last sent; under the lock */
} PvStorage;

/* A plan, with what its devices have made of it. */
struct PvRoutine
{
  PvExecutor *executor;
  PvPlan *plan;
  GPtrArray *parts;   /* PvPart */
  PvStorage *storage; /* by buffer */
  GPtrArray *results; /* PvTensor, which the downloads fill */
  gboolean is_in_loop;
  gboolean has_siblings; /* for other shapes, with which it shares its constants */
};

/* A script, as it is being run. */
typedef struct
{
  PvRunState state;
  GHashTable *routines; /* a position to the Repertoire of the routines that start there */
} PvPerformance;

typedef enum
{
  PV_ORDER_NONE,
  PV_ORDER_SET_UP,
  PV_ORDER_STEP,
  PV_ORDER_END,
} PvOrder;

/* How far the work has come. */
typedef struct
{
  guint64 round;
  double fraction;
  const char *activity;
} PvAdvance;

struct PvExecutor
{
  const PvPlacement *placement;
  const PvScript *initialisers;
  PvFastPaths fast_paths;
  PvPerformance *step;
  PvResources *resources;
  PvQueue *queues; /* by device */
  guint n_queues;
  GPtrArray *results; /* by fetch: a PvTensor, or NULL */
  GThread *leader;
  gint stopped;  /* atomic */
  gint position; /* atomic; in the step's script */

  PvAdvance told; /* what the caller has last heard of */

  /* The leader changes these while no other queue works. */
  gboolean initialises;
  PvPhase clock;               /* the one that is running */
  gint64 began;                /* when that clock would have stood at 0 */
  gint64 elapsed[PV_N_PHASES]; /* on the clock that is not running */
  PvPhase phase;
  guint64 round; /* each phase of each routine is one */

  /* Not GLib's locks, which ThreadSanitizer cannot see. */
  pthread_mutex_t lock; /* guards what follows */
  pthread_cond_t ordered;
  pthread_cond_t obeyed;
  pthread_cond_t finished; /* a queue has done its assignment */
  PvOrder order;
  gboolean is_timed;
  gboolean is_closing;
  const PvRoutine *current; /* the one that the queues are working on, or NULL */
  guint n_busy;
  GArray *events; /* PvEvent, of which the callbacks have not been told */
  GError *error;
  guint culprit;
};

#define pv_routine_get_buffer(self, index) pv_program_get_buffer ((self)->plan->program, index)
#define pv_routine_get_owner(self, buffer) \
  (&(self)->executor->queues[pv_routine_get_buffer (self, buffer)->device])

/* pv-executor.c: the caller's side, and what all threads report through. */

/* Puts "NODE (OP) on DEVICE: " before the message, remembers the node, and returns FALSE. */
gboolean pv_executor_blame (PvExecutor *self, guint node, GError **error);

/* Takes @error, and makes every queue give up. @node is to blame, unless it is PV_NONE. */
void pv_executor_stop (PvExecutor *self, guint node, GError *error);

/* Lets the @clock of the set-up or of the step run, and holds the other. Returns the one that ran before. */
PvPhase pv_executor_switch_clock (PvExecutor *self, PvPhase clock);

/* Nanoseconds on the clock that is running; 0 if nothing is timed. */
gint64 pv_executor_get_time (const PvExecutor *self);

/* Fills in which phase @event belongs to, and keeps it for the callbacks. */
void pv_executor_report (PvExecutor *self, PvEvent *event);

/* Borrows the queue of @device, which is opened on first use. */
PvQueue *pv_executor_open_queue (PvExecutor *self, guint device, GError **error);

/* pv-performance.c: the leader's way through a script. */

/* A performance that the caller owns. */
PvPerformance *pv_performance_new (PvExecutor *executor, const PvScript *script, guint64 seed);
void pv_performance_free (PvPerformance *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PvPerformance, pv_performance_free)

/* Sets up the routine that the script starts with, if it starts with one. */
gboolean pv_performance_set_up (PvPerformance *self, GError **error);

/* Goes through the script once, or until the executor is stopped. */
gboolean pv_performance_run (PvPerformance *self, GError **error);

/* pv-routine.c */

/* Takes @plan, and returns a routine that the caller owns. */
PvRoutine *pv_routine_new (PvExecutor *executor, PvPlan *plan, GError **error);
void pv_routine_free (PvRoutine *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PvRoutine, pv_routine_free)

/* Computes and moves the constants, and prepares the launches. The plan has to fit @state. */
gboolean pv_routine_set_up (PvRoutine *self, const PvRunState *state, GError **error);

/* Runs the plan, which has to fit @state, and leaves its exports there. */
gboolean pv_routine_run (PvRoutine *self, const PvRunState *state, GError **error);

/* pv-blocks.c: the memory of a device, and the data in it. */

/* A new block of @size bytes, which is not 0. One that @is_recycled is kept for the next of its size. */
PvMemoryBlock *pv_queue_allocate (PvQueue *self, gsize size, gboolean is_recycled, GError **error);

/* Has pv_queue_find_constant() give @block, from pv_queue_allocate(), for as long as it is in use. */
void pv_queue_remember_constant (PvQueue *self, PvTensor *tensor, PvMemoryBlock *block);

/* Borrows the block that has the elements of @tensor; NULL if there is none. */
PvMemoryBlock *pv_queue_find_constant (const PvQueue *self, const PvTensor *tensor);

/* Releases the blocks that have been kept. */
void pv_queue_release_spares (PvQueue *self);

/* Counts @size more bytes as in use on the queue's device. */
void pv_queue_hold (PvQueue *self, gsize size);

/* Host memory that the queue's device copies quickly, owned by the caller; NULL if there is no room. */
GBytes *pv_queue_allocate_on_host (const PvQueue *self, gsize size, GError **error);

/* A PvReadFunc, whose data is the executor. */
gboolean pv_executor_read_datum (PvDatum *datum, gpointer executor, GError **error);

/* Gives @datum a block on the queue's device, unless it has one there or is empty. */
gboolean pv_queue_take_datum (PvQueue *self, PvDatum *datum, GError **error);

/* As PvHostCall.join does it. */
PvDatum *pv_queue_join (PvQueue *self, PvDType dtype, const PvShape *shape, const GPtrArray *parts,
                        GError **error);

/* pv-storage.c: where the buffers of a routine lie. */

/* Allocates what has to exist before any queue starts: room for what is sent, the workspaces and the results.
 */
gboolean pv_storage_set_aside (PvRoutine *self, GError **error);

/* Allocates a block for the constant @buffer alone, unless the buffer is empty or has its memory already. */
gboolean pv_storage_give_block (PvRoutine *self, guint buffer, GError **error);

/* Lets go of the block or the pinned memory of @buffer, if it has either. */
void pv_storage_release (PvRoutine *self, guint buffer);

/* Where @buffer lies at present. */
PvAddress pv_storage_locate (const PvRoutine *self, guint buffer);

/* pv-transfer.c: the instructions that copy. */

/* Finds the route of each task that sends. Call it before any queue has started. */
gboolean pv_part_find_routes (PvPart *self, GError **error);

/* Copies the tensor of an upload into the staging memory of @task, if the device needs it there. */
gboolean pv_part_stage_upload (PvPart *self, PvTask *task, GError **error);

/* Writes the tensor of an upload into its buffer. */
gboolean pv_part_upload (PvPart *self, const PvTask *task, GError **error);

/* Reads the buffer of a download into its result. */
gboolean pv_part_download (PvPart *self, const PvTask *task, GError **error);

/* Copies a buffer to another device, and wakes that device's queue. */
gboolean pv_part_send (PvPart *self, PvTask *task, GError **error);

/* Waits until the buffer has arrived in this round, or the executor has failed. */
void pv_part_await (PvPart *self, const PvTask *task);

/* pv-queue.c: a device's work. */

/* Works through the agenda of the executor's phase. A failure stops the executor. */
void pv_part_work (PvPart *self);

/* Frees the prepared launch and the staging memory of @task. */
void pv_part_discard (PvPart *self, PvTask *task);

/* The function of the thread of a PvQueue. It does each assignment, until the executor closes. */
gpointer pv_queue_serve (gpointer queue);

/* A pointer through which to write to @bytes, which come from pv_queue_allocate_on_host(). */
static inline gpointer
pv_get_host_pointer (GBytes *bytes)
{
  return (gpointer) g_bytes_get_data (bytes, NULL);
}
