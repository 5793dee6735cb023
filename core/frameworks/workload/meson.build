core_sources += files(
  'pv-given.c',
  'pv-workload-json.c',
  'pv-workloads.c',
)
