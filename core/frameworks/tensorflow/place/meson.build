core_sources += files(
  'pv-diagnosis-refusals.c',
  'pv-diagnosis.c',
  'pv-function-runtime.c',
  'pv-hazards.c',
)
