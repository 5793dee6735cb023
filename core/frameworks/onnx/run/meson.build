core_sources += files(
  'pv-onnx-script-flow.c',
  'pv-onnx-script-values.c',
  'pv-onnx-script.c',
  'pv-onnx-weights.c',
)
