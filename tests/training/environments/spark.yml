channels: [conda-forge]
dependencies:
  - python=3.11
  - pip
  - pyspark=4.1.2
  - openjdk=17
