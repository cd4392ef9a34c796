# For Gaussian-process search. Optuna, and all else that is pure Python, is borrowed from the project's environment.
channels: [conda-forge]
dependencies:
  - python=3.13
  - pytorch-cpu=2.14.1
  - scipy
