/* Runs a script, with a queue for each device. Use an executor from one thread at a time. */
#pragma once

#include <gio/gio.h>

#include "core/place/pv-placement.h"
#include "core/place/pv-script.h"
#include "core/place/pv-timeline.h"
#include "core/run/pv-backend.h"

typedef struct PvExecutor PvExecutor;

/* A fused kernel does the work of a node for each link, and of the one that it starts with. Folding can add
 * more, which are left out. */
#define PV_MAX_EVENT_NODES 24

/* Some work that has been done. Times are in nanoseconds, on the clock of the set-up or on that of the step.
 */
typedef struct
{
  PvSpanKind kind;
  gboolean in_set_up;
  gboolean initialises; /* it serves to give a variable or a table its first value */
  gboolean is_in_loop;
  gint64 start;
  gint64 end;
  guint nodes[PV_MAX_EVENT_NODES];
  guint n_nodes;
  guint device;
  guint receiver;  /* of a copy; else @device again */
  PvEndpoint sent; /* by a copy */
  gsize bytes;
  PvFastPaths fast_paths; /* that a launch takes */
} PvEvent;

/* The functions are called on the caller's thread, and either may be NULL. */
typedef struct
{
  /* Gets each device's events in order, a little after they happen. Without it, nothing is timed. */
  void (*event) (const PvEvent *event, gpointer data);

  /* Is called every so often, if some work has been done since. @activity may be NULL. */
  void (*progress) (double fraction, const char *activity, gpointer data);

  gpointer data;
  GCancellable *cancellable;
} PvExecutorCallbacks;

/* An executor of the script of a @step, owned by the caller. @initialisers may be NULL. The arguments have to
 * outlive it. @seed is for the random ops that have none. */
PvExecutor *pv_executor_new (const PvPlacement *placement, const PvScript *initialisers, const PvScript *step,
                             guint64 seed, PvFastPaths fast_paths);
void pv_executor_free (PvExecutor *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PvExecutor, pv_executor_free)

/* Runs the initialisers, and sets up as much of the step as depends on no data: it opens the devices, and
 * computes and moves the constants. Call it once, before any step. After a failure, the executor can only be
 * freed. */
gboolean pv_executor_set_up (PvExecutor *self, const PvExecutorCallbacks *callbacks, GError **error);

/* Runs one step, and returns when every device has finished or stopped. After a failure, the executor can
 * only be freed. */
gboolean pv_executor_step (PvExecutor *self, const PvExecutorCallbacks *callbacks, GError **error);

/* The nanoseconds that setting up has taken so far. A step adds to them when it meets new shapes or branches.
 */
gint64 pv_executor_get_set_up_time (const PvExecutor *self);

/* The node that a failure names, or PV_NONE. */
guint pv_executor_get_culprit (const PvExecutor *self);

/* What the last step fetched at @index, owned by the caller; NULL if that lies in a branch that was not
 * taken. A further step would change it. */
PvTensor *pv_executor_dup_result (const PvExecutor *self, guint index);

/* The most bytes that the device has held at once. */
gsize pv_executor_get_peak (const PvExecutor *self, guint device);

/* The monotonic clock that events are timed by. */
gint64 pv_get_nanoseconds (void);
