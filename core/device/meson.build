core_sources += files(
  'pv-device-name.c',
  'pv-device-spec.c',
  'pv-machine-builder.c',
  'pv-machine-edit.c',
  'pv-machine.c',
  'pv-pins.c',
  'pv-profile.c',
  'pv-visibility.c',
)
