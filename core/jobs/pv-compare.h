/* Compare Devices: the whole step on each real device of the machine in turn. */
#pragma once

#include "core/jobs/pv-run.h"

#define PV_COMPARE_STEPS 10

/* In milliseconds. Copying covers feeds, constants and results as well as tensors between devices. */
typedef struct
{
  double computing;
  double copying;
  double total; /* from start to finish */
} PvPhaseTimes;

/* The total, or the sum of the parts if they overlap. */
static inline double
pv_phase_times_get_length (const PvPhaseTimes *self)
{
  return MAX (self->total, self->computing + self->copying);
}

typedef struct
{
  guint device;
  char *remark;         /* why there are no figures, or what qualifies them; or NULL */
  double predicted;     /* the milliseconds of a step on a planned device; else 0 */
  gboolean is_measured; /* the rest holds only then */
  PvPhaseTimes set_up;
  PvPhaseTimes step; /* medians */
  double difference; /* the largest, of any element of a result, from that of the first device measured */
  PvTimeline *timeline;
} PvTrial;

/* Any thread. A new array with a PvTrial for each device of the machine. An op that has no kernel for a
 * device goes to the CPU, as soft placement has it. Of @options, the log is not used. @progress may be NULL,
 * and follows each run in turn. NULL if it is cancelled. */
GArray *pv_compare (const PvStudy *study, const PvRunOptions *options, PvProgressSink *progress);

/* A new sentence on how far the results of @trials, an array of PvTrial on @machine, differ, or on why there
 * is nothing to compare. */
char *pv_compare_summarise (const GArray *trials, const PvMachine *machine);

/* What a chart scales its bars by: the longest that any device took in each phase. Never 0. */
typedef struct
{
  double step;
  double set_up;
} PvLongest;

/* The longest times among @trials, an array of PvTrial. */
PvLongest pv_compare_find_longest (const GArray *trials);
