core_sources += files(
  'pv-arena.c',
  'pv-crc.c',
  'pv-file.c',
  'pv-problem.c',
  'pv-text.c',
  'pv-watch.c',
  'pv-wire.c',
)
