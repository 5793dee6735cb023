subdir('tensorflow')
subdir('workload')
