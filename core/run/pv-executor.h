/* Runs a plan, with a queue and a thread for each device. */
#pragma once

#include <gio/gio.h>

#include "core/run/pv-plan.h"

typedef struct PvExecutor PvExecutor;

typedef enum
{
  PV_EVENT_COMPUTED,
  PV_EVENT_COPIED,
} PvEventKind;

/* An instruction that has finished. */
typedef struct
{
  PvEventKind kind;
  PvEndpoint tensor; /* that was copied; else just the node */
  guint device;
  guint destination; /* of a copy */
} PvEvent;

/* Called on the devices' threads, possibly on several at once. */
typedef void (*PvEventFunc) (const PvEvent *event, gpointer data);

/* Takes @plan. Opens the devices and gives them their constants. Use the result from one thread at a time. */
PvExecutor *pv_executor_new (PvPlan *plan, GCancellable *cancellable, GError **error);
void pv_executor_free (PvExecutor *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PvExecutor, pv_executor_free)

/* Runs one step, and returns when every device has finished or stopped. @func may be NULL. */
gboolean pv_executor_step (PvExecutor *self, PvEventFunc func, gpointer data, GCancellable *cancellable,
                           GError **error);

gboolean pv_executor_has_tensor (const PvExecutor *self, PvEndpoint tensor);

/* Transfers a tensor of the last step into a new buffer on another device, and returns what arrived. */
PvTensor *pv_executor_copy (PvExecutor *self, PvEndpoint tensor, guint device, GError **error);

/* Copies a tensor of the last step from its device. */
PvTensor *pv_executor_fetch (PvExecutor *self, PvEndpoint tensor, GError **error);
