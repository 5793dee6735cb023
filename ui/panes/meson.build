ui_sources += files(
  'pv-changes-pane.c',
  'pv-copies-pane.c',
  'pv-finder.c',
  'pv-log-pane.c',
  'pv-memory-pane.c',
  'pv-observed-pane.c',
  'pv-off-gpu-pane.c',
  'pv-outline.c',
  'pv-pins-pane.c',
  'pv-problems-pane.c',
  'pv-timeline-pane.c',
)
