core_sources += files(
  'pv-emit-moves.c',
  'pv-emit.c',
  'pv-program.c',
)
