#include "core/cost/pv-prediction.h"

PvPrediction *
pv_prediction_new (PvSchedule *schedule, PvGroups *choices)
{
  PvPrediction *self = g_atomic_rc_box_new0 (PvPrediction);
  PvJudge *judge = pv_judge_new (schedule->workload);

  pv_judge_replay (judge, schedule);
  *self = (PvPrediction){
    .workload = schedule->workload,
    .schedule = schedule,
    .choices = choices,
    .simulation = judge->simulation,
    .memory = judge->memory,
    .judge = judge,
  };
  return self;
}

PvPrediction *
pv_prediction_ref (PvPrediction *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
clear (gpointer data)
{
  PvPrediction *self = data;

  pv_judge_free (self->judge);
  g_clear_pointer (&self->choices, pv_groups_free);
  pv_schedule_free (self->schedule);
}

void
pv_prediction_unref (PvPrediction *self)
{
  g_atomic_rc_box_release_full (self, clear);
}

static const double *
get_measured (const PvWorkload *workload, guint device)
{
  return pv_measurements_get_times (workload->measurements, workload->shapes, workload->step,
                                    &workload->machine->devices[device]);
}

gboolean
pv_prediction_is_measured (const PvPrediction *self, guint task)
{
  const double *times = get_measured (self->workload, self->schedule->devices[task]);

  return times && !isnan (times[self->workload->nodes[task]]);
}

guint
pv_prediction_count_measured (const PvPrediction *self)
{
  const PvSimulation *simulation = self->simulation;
  guint count = 0;

  for (guint device = 0; device < self->workload->n_devices; device++)
    {
      const double *times = get_measured (self->workload, device);

      for (guint at = simulation->first_positions[device];
           times && at < simulation->first_positions[device + 1]; at++)
        if (!isnan (times[self->workload->nodes[simulation->sequence[at]]]))
          count++;
    }
  return count;
}

gboolean
pv_prediction_is_least_value (const PvPrediction *self)
{
  if (!self->workload->lacks_sizes && self->workload->n_uncounted_loops == 0)
    return FALSE;
  return pv_prediction_count_measured (self) < self->workload->n_tasks;
}

PvTimeRange
pv_prediction_get_range (const PvPrediction *self)
{
  double spread = self->workload->is_given ? 1 : PV_PREDICTION_SPREAD;
  PvTimeRange range = { .least = self->schedule->makespan / spread,
                        .most = self->schedule->makespan * spread };

  if (pv_prediction_is_least_value (self))
    range.most = HUGE_VAL;
  return range;
}
