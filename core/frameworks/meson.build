core_sources += files(
  'pv-registry.c',
  'pv-settings.c',
)

subdir('tensorflow')
subdir('workload')
