ui_sources += files(
  'pv-compare-dialog.c',
  'pv-export-dialog.c',
  'pv-machine-dialog.c',
  'pv-page-preview.c',
  'pv-python-dialog.c',
  'pv-rates-dialog.c',
  'pv-replace-dialog.c',
  'pv-sizes-dialog.c',
)
