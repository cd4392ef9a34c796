# A search space and trial code that were written for NNI: cubeyard study run examples/tuning/nni/study.yaml
kind: Study
name: from-nni
parameters: search_space.json
objectives:
  - {metric: default, direction: minimize}
budget: {trials: 12}
parallelism: 2
trial:
  nni: true
  command: [python, trial.py]
  files: [trial.py]
