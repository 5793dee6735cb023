core_sources += files(
  'pv-alternatives.c',
  'pv-annealer-moves.c',
  'pv-cooling.c',
  'pv-estimate.c',
  'pv-groups.c',
  'pv-list-schedulers.c',
  'pv-lower-bound.c',
  'pv-measurements.c',
  'pv-prediction.c',
  'pv-schedule.c',
  'pv-search.c',
  'pv-workload.c',
)
