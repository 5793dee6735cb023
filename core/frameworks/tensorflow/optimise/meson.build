core_sources += files(
  'pv-deliveries.c',
  'pv-folding.c',
  'pv-grappler.c',
  'pv-pruning.c',
  'pv-remapping.c',
  'pv-turns.c',
  'pv-twins.c',
)
