ui_sources += files(
  'pv-form.c',
  'pv-inspect-attrs.c',
  'pv-inspect-copy.c',
  'pv-inspect-findings.c',
  'pv-inspect-function.c',
  'pv-inspect-group.c',
  'pv-inspect-inputs.c',
  'pv-inspect-outputs.c',
  'pv-inspect-prediction.c',
  'pv-inspector.c',
)
