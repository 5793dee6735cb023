# Tests load these before the CPU plug-in, which then calls them in place of its libraries.
shared_module('odd-openblas', 'pv-odd-openblas.c',
  dependencies: [gmodule_dep, openblas_dep.partial_dependency(compile_args: true, includes: true)],
)
shared_module('odd-onednn', 'pv-odd-onednn.c',
  override_options: 'b_asneeded=false', # it finds the real one only at run time
  dependencies: [gmodule_dep, dnnl_dep, cc.find_library('dl', required: false)],
)
