core_sources += files(
  'pv-onnx-builder.c',
  'pv-onnx-calls.c',
  'pv-onnx-decode.c',
  'pv-onnx-paths.c',
  'pv-onnx-read-nodes.c',
  'pv-onnx-reader.c',
  'pv-onnx-source.c',
)
