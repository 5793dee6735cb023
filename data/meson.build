catalogue_source = custom_target('catalogue',
  input: ['catalogue/ops.tsv', 'catalogue/kernels.tsv', 'catalogue/roles.tsv'],
  output: 'pv-catalogue-tables.c',
  command: [find_program('../build-aux/gen_catalogue.py'), '@INPUT@', '@OUTPUT@'],
)
