# Meson's own language for CUDA does not track includes, and breaks with coverage and -Dwerror.

cuda_sources = files(
  'pv-cuda-backend.c',
  'pv-cuda-blas.c',
  'pv-cuda-epilogues.c',
  'pv-cuda-graphs.c',
  'pv-cuda-library.c',
  'pv-cuda-memory.c',
  'pv-cuda-status.c',
)
has_cuda = false

nvcc = find_program('nvcc', '/usr/local/cuda/bin/nvcc', required: get_option('cuda'))
if not nvcc.found()
  subdir_done()
endif

# Conda's toolkit has its headers and static libraries only under targets/.
fs = import('fs')
cuda_root = fs.parent(fs.parent(nvcc.full_path()))
if fs.is_dir(cuda_root / 'targets' / host_machine.cpu_family() + '-linux')
  cuda_root = cuda_root / 'targets' / host_machine.cpu_family() + '-linux'
endif
cuda_folders = [cuda_root / 'lib64', cuda_root / 'lib']

# Static, so that the plug-in opens at once and can say why there is no card.
cudart_dep = declare_dependency(
  compile_args: cuda_root == '/usr' ? [] : ['-isystem', cuda_root / 'include'],
  dependencies: [
    cc.find_library('cudart_static', dirs: cuda_folders, required: get_option('cuda')),
    cc.find_library('stdc++', required: get_option('cuda')),
    cc.find_library('dl'),
    cc.find_library('rt'),
    dependency('threads'),
  ],
)

# A driver compiles PTX only if it is as new as the toolkit, so each generation of cards gets machine code, which
# serves all of its members. PTX is for the rest: the newest for later generations, and the oldest for Tegra.
oldest_card = get_option('nvcc_arch')
is_plain_card = oldest_card.startswith('sm_') and oldest_card.substring(-1) not in ['a', 'f']
if oldest_card == 'auto' or is_plain_card
  architectures = oldest_card == 'auto' ? [] : [oldest_card.substring(3).to_int()]
  foreach code : run_command(nvcc, '--list-gpu-code', check: false).stdout().split()
    number = code.substring(3).to_int()
    if architectures.length() == 0 ? number >= 50 : number > architectures[-1] and number % 10 == 0
      architectures += number
    endif
  endforeach

  architecture_args = []
  foreach number : architectures
    has_ptx = number in [architectures[0], architectures[-1]]
    codes = has_ptx ? '[sm_@0@,compute_@0@]' : 'sm_@0@'
    architecture_args += ('-gencode=arch=compute_@0@,code=' + codes).format(number)
  endforeach
else
  # Such as native, or sm_90a for that card alone.
  architecture_args = ['-arch=' + oldest_card]
endif

compile_kernels = [
  nvcc, '-c', '-O3', '-Xcompiler', '-fPIC,-fvisibility=hidden', '-Wno-deprecated-gpu-targets',
  get_option('werror') ? ['-Werror', 'all-warnings'] : [],
  '-I', meson.project_source_root(),
]

# nvcc may refuse the host's compiler, its C library or the architecture. The smallest set of kernels shows that.
trial = run_command(compile_kernels, architecture_args, type_args['int32'],
  '-o', meson.current_build_dir() / 'trial.o', files('pv-cuda-kernels.cu'),
  check: false,
)
obstacle = ''
if trial.returncode() != 0
  obstacle = '@0@ cannot compile the kernels:\n@1@'.format(nvcc.full_path(), trial.stderr().strip())
elif not cc.has_function('cudaGetDeviceCount', dependencies: cudart_dep)
  obstacle = 'the static CUDA runtime cannot be linked; meson-log.txt says why'
else
  foreach source : cuda_sources
    if not cc.compiles(source, include_directories: top_include, dependencies: [gmodule_dep, cudart_dep])
      obstacle = 'it does not compile with the headers of this CUDA and cuBLAS; meson-log.txt says why'
    endif
  endforeach
endif

if obstacle != ''
  get_option('cuda').require(false, error_message: obstacle)
  warning('The CUDA backend is left out, because ' + obstacle)
  subdir_done()
endif

has_cuda = true
cuda_kernels = []
foreach suffix, args : type_args
  cuda_kernels += custom_target('cuda-kernels-' + suffix,
    input: 'pv-cuda-kernels.cu',
    output: 'pv-cuda-kernels-@0@.o'.format(suffix),
    depfile: 'pv-cuda-kernels-@0@.d'.format(suffix),
    command: [compile_kernels, architecture_args, args, '-MD', '-MF', '@DEPFILE@', '-o', '@OUTPUT@', '@INPUT@'],
  )
endforeach
