subdir('cuda-double')

# Tests load these before the CPU plug-in, which then calls them in place of its libraries.
odd_openblas = shared_module('odd-openblas', 'pv-odd-openblas.c',
  dependencies: [gmodule_dep, openblas_dep.partial_dependency(compile_args: true, includes: true)],
)
odd_onednn = shared_module('odd-onednn', 'pv-odd-onednn.c',
  dependencies: [gmodule_dep, dnnl_dep.partial_dependency(compile_args: true, includes: true), cc.find_library('dl', required: false)],
)
alias_target('odd-libraries', odd_openblas, odd_onednn)
