/* What the simulator expects of one placement, and that in words. */
#pragma once

#include "core/cost/pv-groups.h"
#include "core/cost/pv-judge.h"

/* Nine in ten of the measured steps lie within this factor of their predictions; see docs/predictions.md. */
#define PV_PREDICTION_SPREAD 1.5

/* Immutable. */
typedef struct
{
  const PvWorkload *workload;
  PvSchedule *schedule;
  PvGroups *choices; /* those that a cost placer had, if one made this placement; else NULL */
  const PvSimulation *simulation;
  const PvMemoryUse *memory;

  /*< private >*/
  PvJudge *judge;
} PvPrediction;

/* The times between which a real step is likely to lie, in microseconds. */
typedef struct
{
  double least;
  double most; /* infinite if the prediction is only a least value */
} PvTimeRange;

/* A prediction that the caller owns. Takes over @schedule and @choices, which may be NULL. Any thread. */
PvPrediction *pv_prediction_new (PvSchedule *schedule, PvGroups *choices);
PvPrediction *pv_prediction_ref (PvPrediction *self);
void pv_prediction_unref (PvPrediction *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PvPrediction, pv_prediction_unref)

static inline double
pv_prediction_get_start (const PvPrediction *self, guint task)
{
  return self->simulation->starts[task];
}

/* The microseconds that @node takes on its device: 0 if it does not run, or if @self is NULL. */
static inline double
pv_prediction_get_node_time (const PvPrediction *self, guint node)
{
  guint task = self ? self->workload->tasks[node] : PV_NONE;

  return task == PV_NONE ? 0 : self->workload->times[self->schedule->devices[task]][task];
}

/* Whether sizes that matter, or the turns of a loop, are not known, so that the step may cost far more. */
gboolean pv_prediction_is_least_value (const PvPrediction *self);

/* What the checks against measured steps support. A workload with given costs has a range of one value. */
PvTimeRange pv_prediction_get_range (const PvPrediction *self);

/* The number of tasks whose time on their device was measured in a run. */
guint pv_prediction_count_measured (const PvPrediction *self);

/* Whether the time of @task on its device was measured in a run. */
gboolean pv_prediction_is_measured (const PvPrediction *self, guint task);

/* The rest is in pv-prediction-text.c, but for the last. */

/* "12.3 ms", for that many @microseconds. The caller frees the result. */
char *pv_text_microseconds (double microseconds);

/* "12.3 ms" or "at least 12.3 ms". The caller frees the result. */
char *pv_prediction_dup_time (const PvPrediction *self);

/* A sentence on the range of the step's time, which the caller frees; NULL if that is exact. */
char *pv_prediction_dup_range (const PvPrediction *self);

/* That many @bytes on @device, in the kind of unit that suits its capacity: "1.1 GiB" on a card, else "1.2
 * GB". The caller frees the result. */
char *pv_workload_dup_size (const PvWorkload *self, guint device, double bytes);

/* "12.3 ms", or "12.3 ms, but short of 1.1 GB of memory". The caller frees the result. */
char *pv_prediction_dup_summary (const PvPrediction *self);

/* The peak of the memory in use on @device: "1.1 GiB of 14.6 GiB", or "1.1 GB" where there is no limit. The
 * caller frees it.
 */
char *pv_prediction_dup_memory (const PvPrediction *self, guint device);

/* A sentence on the memory that @device lacks, which the caller frees; NULL if it has enough. */
char *pv_prediction_dup_shortage (const PvPrediction *self, guint device);

/* A few lines on what the prediction rests on. The caller frees them. */
char *pv_prediction_dup_basis (const PvPrediction *self);

/* A sentence on the time of @node, which is a task of the workload. The caller frees it. */
char *pv_prediction_describe_node (const PvPrediction *self, guint node);

/* Sentences on how @node would fare on the other devices, which the caller frees. NULL unless a cost placer
 * chose its device. */
char *pv_prediction_dup_alternatives (const PvPrediction *self, guint node);
