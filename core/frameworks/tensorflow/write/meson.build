core_sources += files(
  'pv-saved-model-copy.c',
  'pv-tf-write-back.c',
)
