/* What Placeviz's own executor saves, which is what a calibration measures. */
#include "core/cost/pv-estimate.h"

typedef struct
{
  const PvWorkload *workload;
  const PvTyping *typing;
  PvEstimate *estimates;
  guint8 *varies; /* by task: it is not the same on every step */
} Estimator;

static gboolean
varies_by_itself (const Estimator *self, guint task)
{
  guint node = self->workload->nodes[task];

  if (pv_typing_has_role (self->typing, node, PV_ROLE_VARIABLE))
    return pv_step_changes_variable (self->workload->step, self->typing, node);
  if (self->estimates[task].fed > 0 || pv_typing_has_role (self->typing, node, PV_ROLE_INPUT))
    return TRUE;

  /* Nothing can be assumed of an unknown op. */
  if (!self->typing->node_types[node].def)
    return TRUE;
  return pv_typing_has_role (self->typing, node, PV_ROLE_STATEFUL)
         && self->estimates[task].work.kind != PV_WORK_NONE;
}

/* What is the same on every step is worked out once, and takes no
 * time. But a result that depends on nothing else stands for the work of making it, so all that leads up to
 * that counts. */
static void
fold_constants (const Estimator *self)
{
  const PvWorkload *workload = self->workload;
  g_autofree guint8 *counts = g_new0 (guint8, workload->n_tasks + 1);

  for (guint task = 0; task < workload->n_tasks; task++)
    {
      self->varies[task] = (guint8) varies_by_itself (self, task);
      PV_FOR_EACH_WAIT (input, workload->inputs, task)
        self->varies[task] |= self->varies[input->task];
    }
  for (guint task = workload->n_tasks; task-- > 0;)
    {
      counts[task] = self->estimates[task].fetched > 0;
      PV_FOR_EACH_WAIT (output, workload->outputs, task)
        counts[task] |= counts[output->task] && !self->varies[output->task];
    }
  for (guint task = 0; task < workload->n_tasks; task++)
    if (!self->varies[task] && !counts[task] && self->estimates[task].work.kind != PV_WORK_NONE)
      self->estimates[task].work =
          (PvWork){ .kind = PV_WORK_HOLD, .memory = self->estimates[task].work.memory };
}

static gboolean
has_one_reader (const Estimator *self, guint task)
{
  return pv_waits_count (self->workload->outputs, task) == 1 && self->estimates[task].fetched == 0;
}

/* Whether another op computes a tensor of @bytes for @task alone. */
static gboolean
has_private_input (const Estimator *self, guint task, double bytes)
{
  PV_FOR_EACH_WAIT (input, self->workload->inputs, task)
    if (input->bytes == bytes && has_one_reader (self, input->task)
        && self->estimates[input->task].work.kind > PV_WORK_HOLD)
      return TRUE;
  return FALSE;
}

/* An elementwise op takes over the tensor that only it reads, which then never goes to memory. */
static void
fuse (const Estimator *self, guint task)
{
  PvEstimate *estimate = &self->estimates[task];

  if (estimate->work.kind == PV_WORK_ELEMENTWISE && !estimate->is_fused
      && has_private_input (self, task, estimate->work.memory))
    pv_estimate_fuse (estimate);
}

static void
absorb_padding (const Estimator *self, guint task)
{
  const PvWaits *outputs = &self->workload->outputs;
  PvEstimate *estimate = &self->estimates[task];
  PvWorkKind reader;

  if (estimate->work.kind != PV_WORK_PADDING || !has_one_reader (self, task))
    return;

  reader = self->estimates[outputs->items[outputs->first[task]].task].work.kind;
  if (reader == PV_WORK_CONVOLUTION || reader == PV_WORK_DEPTHWISE)
    *estimate = (PvEstimate){
      .work = { .kind = PV_WORK_PADDING },
      .is_fused = TRUE,
    };
}

PvEstimate *
pv_estimate_own_run (const PvWorkload *workload, const PvEstimate *estimates)
{
  g_autofree guint8 *varies = g_new0 (guint8, workload->n_tasks + 1);
  Estimator self = {
    .workload = workload,
    .typing = workload->shapes->typing,
    .estimates = g_memdup2 (estimates, (workload->n_tasks + 1) * sizeof *estimates),
    .varies = varies,
  };

  fold_constants (&self);
  for (guint task = 0; task < workload->n_tasks; task++)
    {
      absorb_padding (&self, task);
      fuse (&self, task);
    }
  return self.estimates;
}
