core_sources += files(
  'pv-copies.c',
  'pv-feed-copies.c',
  'pv-host-memory.c',
  'pv-invocation.c',
  'pv-loops.c',
  'pv-off-gpu.c',
  'pv-optimised.c',
  'pv-placement.c',
  'pv-requests.c',
  'pv-scope-tree.c',
  'pv-step.c',
  'pv-timeline.c',
)
