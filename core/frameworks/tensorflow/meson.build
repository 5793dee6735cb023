core_sources += files(
  'pv-stages.c',
  'pv-tensorflow.c',
)

subdir('expand')
subdir('files')
subdir('ops')
subdir('optimise')
subdir('place')
subdir('run')
subdir('text')
subdir('write')
