core_sources += files(
  'pv-datum.c',
  'pv-emit-indices.c',
  'pv-emit-layers.c',
  'pv-emit-moves.c',
  'pv-emit-signals.c',
  'pv-emit.c',
  'pv-program.c',
  'pv-strings.c',
)
