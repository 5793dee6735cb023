# The programs look for their own copy of the package beside their folder, so the build has one too.
foreach name : [
  '__init__.py',
  '_errors.py',
  '_export.py',
  '_graph.py',
  '_matching.py',
  '_op_devices.py',
  '_plan.py',
  '_programs.py',
  '_splitting.py',
  '_tracing.py',
]
  configure_file(input: name, output: name, copy: true, install_dir: own_folder / 'app/python/placeviz')
endforeach
