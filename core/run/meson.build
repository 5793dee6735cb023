core_sources += files(
  'pv-blocks.c',
  'pv-copy-route.c',
  'pv-executor.c',
  'pv-fast-paths.c',
  'pv-hardware.c',
  'pv-memory.c',
  'pv-obstacles.c',
  'pv-performance.c',
  'pv-plan-layouts.c',
  'pv-plan-statements.c',
  'pv-plan.c',
  'pv-queue.c',
  'pv-routine.c',
  'pv-storage.c',
  'pv-timeline-recorded.c',
  'pv-transfer.c',
)

subdir('conformance')
subdir('rewrite')
