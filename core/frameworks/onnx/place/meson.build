core_sources += files(
  'pv-onnx-casts.c',
  'pv-onnx-copies.c',
  'pv-onnx-flow.c',
  'pv-onnx-folding.c',
  'pv-onnx-gaps.c',
  'pv-onnx-placer.c',
  'pv-onnx-providers.c',
  'pv-onnx-reasons.c',
)
