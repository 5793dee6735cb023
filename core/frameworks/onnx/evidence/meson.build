core_sources += files(
  'pv-onnx-diagnosis.c',
  'pv-onnx-log.c',
  'pv-onnx-matching.c',
  'pv-onnx-observation.c',
  'pv-onnx-profile.c',
)
