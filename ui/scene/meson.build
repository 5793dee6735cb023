scene_sources = []
subdir('export')
subdir('fold')
subdir('layout')
subdir('paint')
subdir('tree')

scene_dep = declare_dependency(
  link_with: static_library('scene', scene_sources, dependencies: [core_dep, pangocairo_dep]),
  dependencies: [core_dep, pangocairo_dep],
)
