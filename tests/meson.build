test_env = {
  # GCC 12's sanitizers crash on the thread-local storage of plug-ins, whose bounds they guess. ASan also crashes
  # when a thread ends whose signal stack PoCL's LLVM has replaced.
  'ASAN_OPTIONS': 'intercept_tls_get_addr=0:use_sigaltstack=0',
  'TSAN_OPTIONS': 'intercept_tls_get_addr=0',
  'G_TEST_SRCDIR': meson.project_source_root(),
  'G_TEST_BUILDDIR': meson.project_build_root(),
  'G_SLICE': 'always-malloc',
  'LC_ALL': 'C.UTF-8',
  'LSAN_OPTIONS': 'print_suppressions=0:suppressions=' + meson.current_source_dir() / 'leaks.supp',
  'UBSAN_OPTIONS': 'halt_on_error=1:print_stacktrace=1',
}

# GLib and GTK have no frame pointers, so only the slow unwinder sees whether a leak is one of theirs. It makes a
# test many times slower, so only the tests that always leave such leaks have it from the start.
slow_unwinding = {'ASAN_OPTIONS': 'fast_unwind_on_malloc=0:malloc_context_size=12:' + test_env['ASAN_OPTIONS']}
launcher = find_program(get_option('b_sanitize').contains('address') ? 'unwind-if-it-leaks' : 'env')

test_dep = declare_dependency(
  link_with: static_library('test-support', 'pv-test.c', dependencies: core_dep),
  dependencies: core_dep,
)

subdir('kernels')

dl_dep = cc.find_library('dl', required: false)

# The programs of each folder. A test is in the suite that its folder's last name gives, and in "unit".
unit_tests = {
  'core/cost': ['test-costs', 'test-placers', 'test-predictions'],
  'core/device': ['test-device-names', 'test-machine', 'test-scopes'],
  'core/document': ['test-documents', 'test-edits', 'test-sources'],
  'core/formats': ['test-limits', 'test-npy'],
  'core/frameworks/onnx': [
    'test-onnx-advice',
    'test-onnx-cases',
    'test-onnx-files',
    'test-onnx-runs',
    'test-onnx-shapes',
  ],
  'core/frameworks/tensorflow': [
    'test-evidence',
    'test-functions',
    'test-graphdef',
    'test-models',
    'test-op-cases',
    'test-op-edges',
    'test-placement-cases',
    'test-placing-again',
    'test-reasons',
    'test-runtime-cases',
    'test-runtimes',
    'test-shapes',
  ],
  'core/layers': ['test-layer-map', 'test-splits'],
  'core/report': ['test-exploring', 'test-reports'],
  'core/run': ['test-executor', 'test-flow', 'test-random-pins', 'test-run'],
  'app': ['test-cli', 'test-cli-advice', 'test-cli-keras'],
}
if has_pictures
  unit_tests += {'ui/scene': ['test-crowds', 'test-dot', 'test-folds', 'test-marks', 'test-scene']}
endif

executables = {}
foreach folder, names : unit_tests
  foreach name : names
    program = executable(name, folder / name + '.c', dependencies: [test_dep, folder == 'ui/scene' ? scene_dep : []])
    executables += {name: program}
    test(name, launcher, args: program, suite: ['unit', folder.split('/')[-1]], env: test_env, protocol: 'tap', timeout: 600)
  endforeach
endforeach

if has_pictures
  writing = executable('test-writing', 'ui/scene/test-writing.c', 'ui/scene/pv-failing-disk.c',
    export_dynamic: true,
    dependencies: [test_dep, scene_dep, dl_dep],
  )
  test('test-writing', launcher, args: writing, suite: 'faults', env: test_env, protocol: 'tap', timeout: 900)

  fuzz_dep = declare_dependency(
    link_with: static_library('fuzz-targets', 'fuzz/pv-fuzz-targets.c', dependencies: scene_dep),
    dependencies: scene_dep,
  )
  fuzz_inputs = executable('test-fuzz-inputs', 'fuzz/test-fuzz-inputs.c', dependencies: [test_dep, fuzz_dep])
  test('test-fuzz-inputs', launcher, args: fuzz_inputs, suite: 'faults', env: test_env, protocol: 'tap', timeout: 300)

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
cuda_double = executable('test-cuda-double', 'kernels/test-cuda-double.c', dependencies: [test_dep, double_dep])
fast_paths = executable('test-fast-paths', 'kernels/test-fast-paths.c', dependencies: [test_dep, double_dep])
workers = executable('test-worker', 'core/worker/test-worker.c', dependencies: test_dep)
on_the_double = {'suite': 'kernels', 'env': double_env, 'protocol': 'tap', 'timeout': 600}
on_opencl = {'suite': ['kernels', 'opencl'], 'protocol': 'tap', 'timeout': 1200}

test('test-conformance', launcher, args: conformance, env: real_env, priority: 2, kwargs: on_opencl)
test('test-conformance-on-the-double', launcher, args: [conformance, 'double'], kwargs: on_the_double)
test('test-cuda-double', launcher, args: cuda_double, kwargs: on_the_double)
test('test-fast-paths', launcher, args: fast_paths, kwargs: on_the_double)
test('test-worker', launcher, args: workers, kwargs: on_the_double)

foreach name : ['test-onnx-runs', 'test-op-cases', 'test-random-pins']
  test(name + '-on-the-double', launcher, args: executables[name], kwargs: on_the_double)
  test(name + '-on-opencl', launcher, args: executables[name], env: opencl_env, priority: -2, kwargs: on_opencl)
endforeach

# The window's runs have to give the same answers, from the study that a worker makes again.
foreach name : ['test-flow', 'test-models', 'test-onnx-runs']
  test(name + '-in-a-worker', launcher,
    args: executables[name],
    suite: 'kernels',
    env: test_env + {'PLACEVIZ_TEST_WORKERS': '1'},
    protocol: 'tap',
    timeout: 600,
  )
endforeach

if has_cuda
  test('test-compiled-kernels', find_program('../build-aux/check_kernels.py'), args: nvcc.full_path(), suite: 'kernels', timeout: 300)
endif

if has_opencl
  test('test-opencl', launcher,
    args: executable('test-opencl', 'kernels/test-opencl.c',
      export_dynamic: true,
      dependencies: [test_dep, opencl_dep.partial_dependency(compile_args: true), dl_dep],
    ),
    env: real_env,
    kwargs: on_opencl,
  )
endif

if has_pictures
  foreach name, env : {'layers': test_env, 'manual': real_env, 'variants': test_env + slow_unwinding}
    test('test-' + name, find_program('python3'), args: ['-B', files('project/test_@0@.py'.format(name))],
      suite: 'project',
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
  leaks_in_gtk = ['test-editor', 'test-random-walk', 'test-real-devices', 'test-tour', 'test-window']
  foreach name : ['test-window', 'test-editor', 'test-explorer', 'test-advisor', 'test-model-window', 'test-faults',
                  'test-glance', 'test-saving', 'test-random-walk', 'test-tour', 'test-real-devices']
    program = executable(name, 'ui/window' / name + '.c', link_with: robot, dependencies: [test_dep, ui_dep, xtest_dep])
    test(name, find_program('ui/window/under-xvfb'),
      args: [files('ui/window/blame-own-leaks'), name in leaks_in_gtk ? [] : launcher.full_path(), program],
      suite: 'window',
      # The window would give up waiting for CLBlast's kernels, unless PoCL has them already.
      priority: name == 'test-real-devices' ? -3 : 1,
      is_parallel: name != 'test-real-devices',
      env: (name == 'test-real-devices' ? real_env : test_env) + (name in leaks_in_gtk ? slow_unwinding : {}),
      protocol: 'tap',
      timeout: 1200,
    )
  endforeach
endif
