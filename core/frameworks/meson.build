core_sources += files(
  'pv-registry.c',
  'pv-settings.c',
)

subdir('onnx')
subdir('tensorflow')
subdir('workload')
