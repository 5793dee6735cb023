core_sources = []
subdir('advice')
subdir('base')
subdir('cost')
subdir('device')
subdir('document')
subdir('formats')
subdir('frameworks')
subdir('graph')
subdir('jobs')
subdir('layers')
subdir('ops')
subdir('place')
subdir('program')
subdir('proto')
subdir('report')
subdir('run')
subdir('study')
subdir('worker')

core_deps = [cgraph_dep, gio_dep, gio_unix_dep,  gmodule_dep, jansson_dep, math_dep]
core_dep = declare_dependency(
  link_with: static_library('core', core_sources, catalogue_source, onnx_tables_source,
    include_directories: top_include,
    dependencies: core_deps,
  ),
  include_directories: top_include,
  dependencies: core_deps,
)
