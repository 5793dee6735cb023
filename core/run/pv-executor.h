/* Runs a program, with a queue and a thread for each device. Use an executor from one thread at a time. */
#pragma once

#include <gio/gio.h>

#include "core/place/pv-placement.h"
#include "core/program/pv-program.h"

typedef struct PvExecutor PvExecutor;

/* An instruction that has finished. Times are in nanoseconds since the set-up or the step began. */
typedef struct
{
  const PvInstruction *instruction;
  gboolean only_prepared; /* in the set-up, for the steps to come */
  gint64 start;
  gint64 end;
} PvEvent;

/* The functions are called on the caller's thread, and either may be NULL. */
typedef struct
{
  /* Gets each device's events in order, a little after they happen. Without it, nothing is timed. */
  void (*event) (const PvEvent *event, gpointer data);

  /* Is called every so often. @activity may be NULL. */
  void (*progress) (double fraction, const char *activity, gpointer data);

  gpointer data;
  GCancellable *cancellable;
} PvExecutorCallbacks;

/* An executor of @program, owned by the caller. @placement and @program have to outlive it. */
PvExecutor *pv_executor_new (const PvPlacement *placement, const PvProgram *program);
void pv_executor_free (PvExecutor *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PvExecutor, pv_executor_free)

/* Opens the devices, and computes and moves the constants. Call it once, before any step. It returns when
 * every device has finished or stopped. After a failure, the executor can only be freed. */
gboolean pv_executor_set_up (PvExecutor *self, const PvExecutorCallbacks *callbacks, GError **error);

/* Runs one step, and returns when every device has finished or stopped. After a failure, the executor can
 * only be freed. */
gboolean pv_executor_step (PvExecutor *self, const PvExecutorCallbacks *callbacks, GError **error);

/* The node that a failure names, or PV_NONE. */
guint pv_executor_get_culprit (const PvExecutor *self);

/* The program's result at @index as the last step left it, owned by the caller. A further step would change
 * it. */
PvTensor *pv_executor_dup_result (const PvExecutor *self, guint index);

/* The most bytes that the device has held at once. */
gsize pv_executor_get_peak (const PvExecutor *self, guint device);

/* Sets @program up and runs one step. It gives the results as an array of PvTensor, owned by the caller, or
 * NULL on failure. */
GPtrArray *pv_execute (const PvPlacement *placement, const PvProgram *program, GCancellable *cancellable,
                       GError **error);

/* The monotonic clock that events are timed by. */
gint64 pv_get_nanoseconds (void);
