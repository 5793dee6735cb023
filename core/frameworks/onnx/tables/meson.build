core_sources += files(
  'pv-onnx-header.c',
  'pv-onnx-nodes.c',
  'pv-onnx-proto.c',
  'pv-onnx-tables.c',
  'pv-onnx-types.c',
)
