# cubeyard study run examples/tuning/study.yaml
kind: Study
name: descent
parameters:
  rate: {type: float, min: 0.001, max: 0.5, log: true}
  momentum: {type: float, min: 0, max: 0.9, step: 0.1}
objectives:
  - {metric: loss, direction: minimize}
pruner: {name: median, warmupSteps: 3}
budget: {trials: 20}
parallelism: 2
trial:
  command: [python, descend.py, --rate, "{{parameters.rate}}", --momentum, "{{parameters.momentum}}"]
  files: [descend.py]
