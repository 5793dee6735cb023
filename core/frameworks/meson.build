core_sources += files(
  'tensorflow/files/pv-saved-variables.c',
  'tensorflow/optimise/pv-deliveries.c',
  'tensorflow/optimise/pv-folding.c',
  'tensorflow/optimise/pv-grappler.c',
  'tensorflow/optimise/pv-pruning.c',
  'tensorflow/optimise/pv-remapping.c',
  'tensorflow/optimise/pv-twins.c',
  'tensorflow/place/pv-diagnosis-refusals.c',
  'tensorflow/place/pv-diagnosis.c',
  'tensorflow/place/pv-function-runtime.c',
  'tensorflow/place/pv-hazards.c',
)
