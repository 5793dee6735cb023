core_sources += files(
  'pv-onnx-stages.c',
  'pv-onnx.c',
)

subdir('evidence')
subdir('files')
subdir('ops')
subdir('place')
subdir('run')
subdir('tables')
subdir('write')
