core_sources += files(
  'pv-onnx-annotate.c',
  'pv-onnx-name-rules.c',
  'pv-onnx-write-back.c',
)
