channels: [conda-forge]
dependencies:
  - python=3.11
  - pip
  - pip:
      - tensorflow-cpu==2.22.1
