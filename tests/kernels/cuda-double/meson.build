double_include = include_directories('include')

double_library = shared_library('cuda-double',
  files(
    'pv-double-blas.c',
    'pv-double-cards.c',
    'pv-double-fibres.c',
    'pv-double-launches.c',
    'pv-double-light-blas.c',
    'pv-double-memory.c',
    'pv-double-product.c',
    'pv-double-streams.c',
  ),
  include_directories: [top_include, double_include],
  dependencies: [gmodule_dep, math_dep, openblas_dep],
)

double_kernels = []
foreach suffix, args : type_args
  double_kernels += static_library('double-kernels-' + suffix, 'pv-double-kernels.c',
    c_args: [args, '-fwrapv'],
    gnu_symbol_visibility: 'hidden',
    include_directories: top_include,
    dependencies: [gmodule_dep, math_dep],
  )
endforeach

# The plug-in's own host code, unchanged.
double_backend = shared_module('placeviz-cuda', cuda_sources, gpu_sources,
  c_args: '-DPV_CUBLAS_LIBRARY="libcuda-double.so"',
  link_with: double_library,
  link_whole: double_kernels,
  gnu_symbol_visibility: 'hidden',
  include_directories: [top_include, double_include],
  dependencies: [gmodule_dep, math_dep, cc.find_library('dl', required: false)],
)

double_dep = declare_dependency(link_with: double_library, include_directories: double_include)
double_folder = meson.current_build_dir()
