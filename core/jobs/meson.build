core_sources += files(
  'pv-bake.c',
  'pv-compare.c',
  'pv-execution.c',
  'pv-layer-table.c',
  'pv-production.c',
  'pv-readiness.c',
  'pv-recovery-copy.c',
  'pv-recovery.c',
  'pv-replay.c',
  'pv-run.c',
  'pv-write-back.c',
)
