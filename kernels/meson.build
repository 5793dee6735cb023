cpu_backend = shared_module('placeviz-cpu',
  files('cpu/pv-cpu-backend.c', 'cpu/pv-cpu-gemm.c', 'cpu/pv-cpu-loops.c'),
  c_args: ['-fwrapv'],
  gnu_symbol_visibility: 'hidden',
  include_directories: top_include,
  dependencies: [gmodule_dep, openblas_dep, math_dep],
)
