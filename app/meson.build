in_own_folder = {'install': true, 'install_dir': own_folder / 'app'}
common_sources = files('pv-app-locale.c', 'pv-app-options.c')

cli = executable('placeviz-cli',
  common_sources,
  files(
    'placeviz-cli.c',
    'cli/pv-cli.c',
    'cli/pv-cli-calibrate.c',
    'cli/pv-cli-check.c',
    'cli/pv-cli-command.c',
    'cli/pv-cli-compare.c',
    'cli/pv-cli-costs.c',
    'cli/pv-cli-devices.c',
    'cli/pv-cli-diff.c',
    'cli/pv-cli-evidence.c',
    'cli/pv-cli-explain.c',
    has_pictures ? 'cli/pv-cli-export.c' : 'cli/pv-cli-no-export.c',
    'cli/pv-cli-export-command.c',
    'cli/pv-cli-place.c',
    'cli/pv-cli-run.c',
    'cli/pv-cli-selftest.c',
    'cli/pv-cli-shared-options.c',
  ),
  dependencies: has_pictures ? scene_dep : core_dep,
  kwargs: in_own_folder,
)
subdir('python/placeviz')

commands = {'placeviz-cli': cli}
worker = executable('placeviz-worker', 'placeviz-worker.c', 'pv-app-locale.c', dependencies: core_dep, kwargs: in_own_folder)
programs = [backends, worker]

if has_pictures
  programs += executable('placeviz-layout', 'placeviz-layout.c',
    include_directories: top_include,
    dependencies: [gio_dep, gvc_dep, math_dep],
    kwargs: in_own_folder,
  )
endif

if has_gui
  commands += {'placeviz': executable('placeviz', 'placeviz.c', common_sources, dependencies: ui_dep, kwargs: in_own_folder)}
  programs += schemas
endif

foreach name, command : commands
  way = run_command(find_way, get_option('prefix') / get_option('bindir'), own_folder / 'app' / name, check: true)
  install_symlink(name, pointing_to: way.stdout().strip(), install_dir: get_option('bindir'))
  programs += [command, custom_target(name + '.1',
    input: '../data/man' / name + '.1.in',
    output: name + '.1',
    command: [find_program('../build-aux/gen_man_page.py'), command, '@INPUT@', docs_folder, '@OUTPUT@'],
    install: true,
    install_dir: get_option('mandir') / 'man1',
  )]
endforeach

alias_target('programs', programs)
