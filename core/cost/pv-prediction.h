/* What the simulator expects of one placement, and that in words. */
#pragma once

#include "core/cost/pv-groups.h"
#include "core/cost/pv-schedule.h"

/* Immutable. */
typedef struct
{
  const PvWorkload *workload;
  PvSchedule *schedule;
  PvGroups *choices; /* those that a cost placer had, if one made this placement; else NULL */

  /*< private >*/
  double *starts;
  guint *first_on_device; /* into @by_device, and one more */
  guint *by_device;       /* the tasks of each, in their order */
} PvPrediction;

/* A prediction that the caller owns. Takes over @schedule and @choices, which may be NULL. Any thread. */
PvPrediction *pv_prediction_new (PvSchedule *schedule, PvGroups *choices);
PvPrediction *pv_prediction_ref (PvPrediction *self);
void pv_prediction_unref (PvPrediction *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PvPrediction, pv_prediction_unref)

/* The dispatched schedule of @devices, which are by node. The caller owns it. NULL if a task has no device,
 * or cannot run on it. */
PvSchedule *pv_schedule_for_devices (PvWorkload *workload, const guint *devices);

static inline double
pv_prediction_get_start (const PvPrediction *self, guint task)
{
  return self->starts[task];
}

/* "12.3 ms", for that many @microseconds. The caller frees the result. */
char *pv_text_microseconds (double microseconds);

/* "12.3 ms", or "12.3 ms, but short of 1.1 GB of memory". The caller frees the result. */
char *pv_prediction_dup_summary (const PvPrediction *self);

/* The memory in use on @device: "1.1 GB of 17 GB", or "1.1 GB" where there is no limit. The caller frees it.
 */
char *pv_prediction_dup_memory (const PvPrediction *self, guint device);

/* The number of tasks whose time on their device was measured in a run. */
guint pv_prediction_count_measured (const PvPrediction *self);

/* A few lines on what the prediction rests on. The caller frees them. */
char *pv_prediction_dup_basis (const PvPrediction *self);

/* A sentence on the time of @node, which is a task of the workload. The caller frees it. */
char *pv_prediction_describe_node (const PvPrediction *self, guint node);

/* Sentences on how @node would fare on the other devices, which the caller frees. NULL unless a cost placer
 * chose its device. */
char *pv_prediction_dup_alternatives (const PvPrediction *self, guint node);
