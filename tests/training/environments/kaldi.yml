channels: [conda-forge]
dependencies:
  - python=3.11
  - pip
  - kaldi=5.5.1172=cpu*
