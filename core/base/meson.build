core_sources += files(
  'pv-arena.c',
  'pv-file-write.c',
  'pv-file.c',
  'pv-folder-draft.c',
  'pv-folder.c',
  'pv-name.c',
  'pv-parallel.c',
  'pv-path.c',
  'pv-problem.c',
  'pv-progress-sink.c',
  'pv-text.c',
  'pv-wire.c',
)
