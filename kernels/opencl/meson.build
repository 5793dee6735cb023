opencl_sources = files(
  'pv-opencl-backend.c',
  'pv-opencl-calls.c',
  'pv-opencl-devices.c',
  'pv-opencl-products.c',
  'pv-opencl-tuning.c',
)
has_opencl = false

opencl_dep = dependency('OpenCL', required: get_option('opencl'), include_type: 'system')
clblast_dep = dependency('clblast', required: get_option('opencl'), include_type: 'system')
if not opencl_dep.found() or not clblast_dep.found()
  subdir_done()
endif

obstacle = ''
if not cc.has_function('CLBlastSgemmBatched', dependencies: [opencl_dep, clblast_dep])
  obstacle = 'OpenCL and CLBlast cannot be linked; meson-log.txt says why'
else
  foreach source : opencl_sources
    if not cc.compiles(source, include_directories: top_include, dependencies: [gmodule_dep, opencl_dep, clblast_dep])
      obstacle = 'it does not compile with the headers of this OpenCL and CLBlast; meson-log.txt says why'
    endif
  endforeach
endif

if obstacle != ''
  get_option('opencl').require(false, error_message: obstacle)
  warning('The OpenCL backend is left out, because ' + obstacle)
  subdir_done()
endif

has_opencl = true
opencl_kernels = custom_target('opencl-source',
  input: ['pv-opencl-prelude.cl', 'pv-opencl-kernels.cl'],
  output: 'pv-opencl-source.c',
  depfile: 'pv-opencl-source.d',
  command: [find_program('../../build-aux/embed_kernels.py'), meson.project_source_root(), '@OUTPUT@', '@DEPFILE@', '@INPUT@'],
)
