channels: [conda-forge]
dependencies:
  - python=3.11
  - pip
  - pip:
      - ray[tune]==2.61.0
