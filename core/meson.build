core_sources = []
subdir('advice')
subdir('base')
subdir('cost')
subdir('device')
subdir('document')
subdir('expand')
subdir('formats')
subdir('frameworks')
subdir('graph')
subdir('ops')
subdir('place')
subdir('run')

core_deps = [cgraph_dep, gio_dep, gmodule_dep, jansson_dep, math_dep]
core_dep = declare_dependency(
  link_with: static_library('core', core_sources, catalogue_source,
    include_directories: top_include,
    dependencies: core_deps,
  ),
  include_directories: top_include,
  dependencies: core_deps,
)
