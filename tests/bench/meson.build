# Without a toolkit it is linked to the double, only so that it is still compiled and linted.
executable('bare-cuda', 'bare-cuda.c',
  dependencies: [gmodule_dep, has_cuda ? [cudart_dep, cc.find_library('cublas', dirs: cuda_folders)] : double_dep],
  build_by_default: has_cuda,
)

executable('peak-flops', 'peak-flops.c', c_args: ['-O2', '-ffp-contract=fast'], dependencies: openmp_dep)
