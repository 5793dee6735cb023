core_sources += files(
  'pv-registry.c',
)

subdir('tensorflow')
subdir('workload')
