core_sources += files(
  'pv-expand-call.c',
  'pv-expand-flow.c',
  'pv-expand.c',
  'pv-rewrite.c',
  'pv-shown-edges.c',
  'pv-survey.c',
)
