core_sources += files(
  'pv-tensorflow.c',
)

subdir('expand')
subdir('files')
subdir('ops')
subdir('optimise')
subdir('place')
subdir('write')
