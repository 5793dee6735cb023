core_sources += files(
  'pv-frames.c',
  'pv-initialisers.c',
  'pv-loading.c',
  'pv-tf-script.c',
  'pv-tf-script-calls.c',
  'pv-tf-script-loops.c',
  'pv-tf-script-values.c',
)
