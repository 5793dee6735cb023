core_sources += files(
  'pv-cause.c',
  'pv-cautions.c',
  'pv-colocation.c',
  'pv-diagnosis-refusals.c',
  'pv-diagnosis.c',
  'pv-function-runtime.c',
  'pv-hazards.c',
  'pv-host-data.c',
  'pv-placer-errors.c',
  'pv-placer.c',
  'pv-reason.c',
  'pv-tf-settings.c',
)
