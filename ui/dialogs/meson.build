ui_sources += files(
  'pv-compare-dialog.c',
  'pv-machine-dialog.c',
  'pv-rates-dialog.c',
  'pv-replace-dialog.c',
  'pv-sizes-dialog.c',
)
