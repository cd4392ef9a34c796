channels: [conda-forge]
dependencies:
  - pip
  - horovod=0.28.1=cpu_mpi_mpich*
  - pytorch=2.1=cpu_generic*
  - numpy<2
  - cffi
