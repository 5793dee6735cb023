test_env = {
  # GLib and GTK have no frame pointers, so only the slow unwinder sees who called them.
  # GCC 12's sanitizers crash on the thread-local storage of plug-ins, whose bounds they guess.
  'ASAN_OPTIONS': 'fast_unwind_on_malloc=0:malloc_context_size=12:intercept_tls_get_addr=0',
  'TSAN_OPTIONS': 'intercept_tls_get_addr=0',
  'G_TEST_SRCDIR': meson.project_source_root(),
  'G_TEST_BUILDDIR': meson.project_build_root(),
  'G_SLICE': 'always-malloc',
  'LC_ALL': 'C.UTF-8',
  'LSAN_OPTIONS': 'print_suppressions=0:suppressions=' + meson.current_source_dir() / 'leaks.supp',
  'UBSAN_OPTIONS': 'halt_on_error=1:print_stacktrace=1',
}

test_dep = declare_dependency(
  link_with: static_library('test-support', 'pv-test.c', dependencies: core_dep),
  dependencies: core_dep,
)

subdir('kernels')

# Each is a program, and what it needs beside the core.
test_programs = {
  'core/cost/test-costs': [],
  'core/cost/test-placers': [],
  'core/device/test-device-names': [],
  'core/device/test-machine': [],
  'core/device/test-scopes': [],
  'core/document/test-documents': [],
  'core/document/test-edits': [],
  'core/document/test-sources': [],
  'core/formats/test-limits': [],
  'core/formats/test-npy': [],
  'core/frameworks/tensorflow/test-evidence': [],
  'core/frameworks/tensorflow/test-functions': [],
  'core/frameworks/tensorflow/test-graphdef': [],
  'core/frameworks/tensorflow/test-models': [],
  'core/frameworks/tensorflow/test-op-cases': [],
  'core/frameworks/tensorflow/test-op-edges': [],
  'core/frameworks/tensorflow/test-placement-cases': [],
  'core/frameworks/tensorflow/test-reasons': [],
  'core/frameworks/tensorflow/test-runtime-cases': [],
  'core/frameworks/tensorflow/test-runtimes': [],
  'core/frameworks/tensorflow/test-shapes': [],
  'core/report/test-exploring': [],
  'core/report/test-reports': [],
  'core/run/test-executor': [],
  'core/run/test-random-pins': [],
  'core/run/test-run': [],
  'app/test-cli': [],
}
if has_pictures
  foreach name : ['test-crowds', 'test-dot', 'test-marks', 'test-scene']
    test_programs += {'ui/scene' / name: [scene_dep]}
  endforeach
endif

executables = {}
foreach path, deps : test_programs
  name = path.split('/')[-1]
  executables += {name: executable(name, path + '.c', dependencies: [test_dep, deps])}
  test(name, executables[name], env: test_env, protocol: 'tap', timeout: 300)
endforeach

dl_dep = cc.find_library('dl', required: false)

if has_pictures
  test('test-writing',
    executable('test-writing', 'ui/scene/test-writing.c', 'ui/scene/pv-failing-disk.c',
      export_dynamic: true,
      dependencies: [test_dep, scene_dep, dl_dep],
    ),
    env: test_env,
    protocol: 'tap',
    timeout: 600,
  )

  fuzz_dep = declare_dependency(
    link_with: static_library('fuzz-targets', 'fuzz/pv-fuzz-targets.c', dependencies: scene_dep),
    dependencies: scene_dep,
  )
  test('test-fuzz-inputs', executable('test-fuzz-inputs', 'fuzz/test-fuzz-inputs.c', dependencies: [test_dep, fuzz_dep]),
    env: test_env,
    protocol: 'tap',
  )

  # Its main is libFuzzer's, so without that it is only compiled.
  fuzzer = static_library('fuzz-entry', 'fuzz/fuzz.c', dependencies: fuzz_dep)
  if get_option('fuzz')
    executable('fuzzer', link_whole: fuzzer, link_args: '-fsanitize=fuzzer', dependencies: fuzz_dep)
  endif
endif

# The backends. Compiling CLBlast's kernels takes minutes, so PoCL keeps them, and those tests start first.
real_env = test_env + {
  'PLACEVIZ_GPU_BACKENDS': meson.project_build_root() / 'kernels',
  'POCL_CACHE_DIR': meson.project_source_root() / 'build' / 'pocl-cache',
}
opencl_env = real_env + {'PLACEVIZ_TEST_GPUS': 'opencl:0,opencl:0'}
double_env = test_env + {
  'CUDA_VISIBLE_DEVICES': '0,1',
  'PLACEVIZ_GPU_BACKENDS': double_folder,
  'PLACEVIZ_TEST_GPUS': 'cuda:0,cuda:1',
}

conformance = executable('test-conformance', 'kernels/test-conformance.c', dependencies: test_dep)
test('test-conformance', conformance, env: real_env, protocol: 'tap', timeout: 1200, priority: 1)
test('test-conformance-on-the-double', conformance, args: 'double', env: double_env, protocol: 'tap', timeout: 300)
test('test-cuda-double', executable('test-cuda-double', 'kernels/test-cuda-double.c', dependencies: [test_dep, double_dep]),
  env: double_env,
  protocol: 'tap',
  timeout: 300,
)

foreach name : ['test-op-cases', 'test-random-pins']
  test(name + '-on-the-double', executables[name], env: double_env, protocol: 'tap', timeout: 300)
  test(name + '-on-opencl', executables[name], env: opencl_env, protocol: 'tap', timeout: 1200, priority: -1, is_parallel: false)
endforeach

if has_opencl
  test('test-opencl',
    executable('test-opencl', 'kernels/test-opencl.c',
      export_dynamic: true,
      dependencies: [test_dep, opencl_dep.partial_dependency(compile_args: true), dl_dep],
    ),
    env: real_env,
    protocol: 'tap',
    timeout: 300,
  )
endif

if has_pictures
  foreach name, env : {'layers': test_env, 'manual': real_env, 'variants': test_env}
    test('test-' + name, find_program('python3'), args: ['-B', files('project/test_@0@.py'.format(name))],
      env: env,
      protocol: 'tap',
      timeout: 1200,
      priority: -2,
    )
  endforeach
endif

subdir('bench')

if has_gui
  # Built here, since it looks for the plug-ins and the layout process one folder up.
  executable('bench-window', 'bench/bench-window.c', dependencies: ui_dep)

  robot = static_library('robot', 'ui/window/pv-robot.c',
    dependencies: [test_dep, ui_dep.partial_dependency(compile_args: true, includes: true)],
  )
  xtest_dep = [dependency('x11', include_type: 'system'), dependency('xtst', include_type: 'system')]
  foreach name : ['test-window', 'test-editor', 'test-explorer', 'test-advisor', 'test-model-window', 'test-faults',
                  'test-saving', 'test-random-walk', 'test-tour', 'test-real-devices']
    program = executable(name, 'ui/window' / name + '.c', link_with: robot, dependencies: [test_dep, ui_dep, xtest_dep])
    test(name, find_program('ui/window/under-xvfb'),
      args: [name == 'test-random-walk' ? files('ui/window/blame-own-leaks') : [], program],
      env: name == 'test-real-devices' ? real_env : test_env,
      protocol: 'tap',
      timeout: 1200,
    )
  endforeach
endif
