# What compiles a file of loops or kernels for one type of element, by the rows of the table of types.
type_args = {}
foreach line : import('fs').read('../core/graph/pv-runnable-types.h').split('\n')
  if line.contains('X (')
    row = line.split('X (')[1].split(')')[0].split(', ')
    type_args += {row[1]: [
      '-DSUFFIX=' + row[1],
      '-DELEMENT=' + row[2],
      '-DIS_FLOAT=@0@'.format((row[4] == 'FLOAT').to_int()),
    ]}
  endif
endforeach

plug_in = {
  'gnu_symbol_visibility': 'hidden',
  'include_directories': top_include,
  'install': true,
  'install_dir': own_folder / 'kernels',
}

# The CPU.

openmp_dep = dependency('openmp')
dnnl_dep = dependency('dnnl', required: false, method: 'pkg-config', include_type: 'system')
if not dnnl_dep.found()
  dnnl_dep = cc.find_library('dnnl', has_headers: ['dnnl.h'])
endif

cpu_deps = [gmodule_dep, openmp_dep, math_dep]
cpu_args = ['-fwrapv', '-fno-math-errno', '-fno-trapping-math', '-ffp-contract=fast']
if get_option('optimization') != '0'
  cpu_args += '-O3'
endif

# The newest of the vector functions that we use came with glibc 2.35.
vector_math_dep = cc.find_library('mvec', required: false)
if cc.get_id() == 'gcc' and cc.has_function('_ZGVeN16v_erfcf', dependencies: vector_math_dep)
  cpu_deps += vector_math_dep
  cpu_args += '-DPV_HAVE_VECTOR_MATH'
endif

typed_sources = files(
  'cpu/typed/pv-typed-chain.c',
  'cpu/typed/pv-typed-loops.c',
  'cpu/typed/pv-typed-reduce.c',
  'cpu/typed/pv-typed-rows.c',
  'cpu/typed/pv-typed-window.c',
)
typed_loops = []
foreach suffix, args : type_args
  typed_loops += static_library('loops-' + suffix, typed_sources,
    c_args: [cpu_args, args],
    gnu_symbol_visibility: 'hidden',
    include_directories: top_include,
    dependencies: cpu_deps,
  )
endforeach

# Other processors leave all products to OpenBLAS, and convolutions to oneDNN.
packed_sources = files(
  'cpu/packed/pv-packed-depthwise.c',
  'cpu/packed/pv-packed-heads.c',
  'cpu/packed/pv-packed-job.c',
  'cpu/packed/pv-packed-product.c',
  'cpu/packed/pv-packed-tile.c',
  'cpu/packed/pv-packed-winograd.c',
)
vector_args = {
  'avx2': ['-mavx2', '-mfma', '-DLANES=8', '-DTILE_ROWS=6'],
  'avx512': ['-mavx512f', '-mfma', '-DLANES=16', '-DTILE_ROWS=8'],
}
packed_kernels = []
if host_machine.cpu_family() == 'x86_64'
  cpu_args += '-DPV_HAVE_PACKED_KERNELS'
  foreach suffix, args : vector_args
    packed_kernels += static_library('packed-' + suffix, packed_sources,
      c_args: [cpu_args, args, '-DSUFFIX=' + suffix],
      gnu_symbol_visibility: 'hidden',
      include_directories: top_include,
      dependencies: cpu_deps,
    )
  endforeach
endif

cpu_backend = shared_module('placeviz-cpu',
  files(
    'cpu/pv-cpu-backend.c',
    'cpu/pv-cpu-call.c',
    'cpu/pv-cpu-conv-gradient.c',
    'cpu/pv-cpu-conv.c',
    'cpu/pv-cpu-dnnl.c',
    'cpu/pv-cpu-gemm.c',
    'cpu/pv-cpu-memory.c',
    'cpu/pv-cpu-moves.c',
    'cpu/pv-cpu-openblas.c',
    'cpu/pv-cpu-threads.c',
  ),
  c_args: cpu_args,
  link_whole: [typed_loops, packed_kernels],
  dependencies: [cpu_deps, dnnl_dep, openblas_dep],
  kwargs: plug_in,
)

# The GPU kernels as plain C, to check the CPU against.

gpu_sources = files(
  'gpu/lower/pv-gpu-lower-chains.c',
  'gpu/lower/pv-gpu-lower-moves.c',
  'gpu/lower/pv-gpu-lower-products.c',
  'gpu/lower/pv-gpu-lower-sums.c',
  'gpu/lower/pv-gpu-lower-windows.c',
  'gpu/lower/pv-gpu-lower.c',
  'gpu/pv-gpu.c',
)

reference_kernels = []
foreach suffix, args : type_args
  reference_kernels += static_library('reference-' + suffix, 'gpu/reference/pv-reference-kernels.c',
    c_args: [args, '-fwrapv', '-O3'],
    gnu_symbol_visibility: 'hidden',
    include_directories: top_include,
    dependencies: [gmodule_dep, math_dep],
  )
endforeach

reference_backend = shared_module('placeviz-reference', 'gpu/reference/pv-reference-backend.c', gpu_sources,
  link_whole: reference_kernels,
  dependencies: [gmodule_dep, math_dep],
  kwargs: plug_in,
)

# The GPUs. Each folder looks for its toolkit and tries it, so that one which does not work costs only its backend.

backends = [cpu_backend, reference_backend]

subdir('opencl')
if has_opencl
  backends += shared_module('placeviz-opencl', opencl_sources, gpu_sources, opencl_kernels,
    dependencies: [gmodule_dep, math_dep, opencl_dep, clblast_dep],
    kwargs: plug_in,
  )
endif

subdir('cuda')
if has_cuda
  backends += shared_module('placeviz-cuda', cuda_sources, gpu_sources, cuda_kernels,
    build_rpath: ':'.join(cuda_folders),
    install_rpath: cuda_root == '/usr' ? '' : ':'.join(cuda_folders),
    dependencies: [gmodule_dep, math_dep, cudart_dep],
    kwargs: plug_in,
  )
endif

summary({'CUDA': has_cuda, 'OpenCL': has_opencl}, section: 'Backends', bool_yn: true)
alias_target('backends', backends)
