core_sources += files(
  'pv-calibration-json.c',
  'pv-graph-json.c',
  'pv-graph-readers.c',
  'pv-json.c',
  'pv-machine-json.c',
  'pv-npy.c',
  'pv-observation.c',
  'pv-pins-text.c',
  'pv-profile-json.c',
  'pv-symptom.c',
  'pv-tf-config.c',
  'pv-trace.c',
  'pv-value-json.c',
)

core_sources += files(cgraph_dep.found() ? ['pv-dot-slips.c', 'pv-dot.c'] : 'pv-no-dot.c')
