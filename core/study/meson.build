core_sources += files(
  'pv-assign-move.c',
  'pv-assign.c',
  'pv-evidence-times.c',
  'pv-evidence-verdicts.c',
  'pv-evidence.c',
  'pv-inputs.c',
  'pv-open-inputs.c',
  'pv-open.c',
  'pv-options.c',
  'pv-presets.c',
  'pv-remedy.c',
  'pv-study.c',
)
