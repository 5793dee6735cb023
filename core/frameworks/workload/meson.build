core_sources += files(
  'pv-workload-json.c',
)
