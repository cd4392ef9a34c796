# The pipeline that the home page offers. It learns from four of the table's thirty measurements, which leaves the
# model mistakes to show in its charts and the visitor something to improve.
parameters:
  - name: algorithm
    label: Algorithm
    type: choice
    default: random-forest
    choices: [random-forest, gradient-boosting, linear, decision-tree, nearest-neighbors]
    help: Run it again with another, then compare the runs.
  - name: test_size
    label: Test share
    type: number
    default: "0.3"
    minimum: "0.05"
    maximum: "0.9"
    help: The share of the rows that the model is scored on and never learns from.
tasks:
  - id: data
    name: Load data
    template: {scope: builtin, name: download, version: 1}
    position: {x: 0, y: 60}
    arguments:
      sample: {kind: text, text: breast-cancer}
  - id: split
    name: Split data
    template: {scope: builtin, name: split-data, version: 1}
    position: {x: 272, y: 60}
    arguments:
      test_size: {kind: parameter, name: test_size}
      stratify: {kind: text, text: target}
    inputs:
      data: {kind: output, task: data, output: data}
  - id: train
    name: Train model
    template: {scope: builtin, name: train-sklearn, version: 1}
    position: {x: 544, y: -40}
    arguments:
      algorithm: {kind: parameter, name: algorithm}
      features: {kind: text, text: '["mean texture", "mean smoothness", "mean compactness", "mean symmetry"]'}
    inputs:
      data: {kind: output, task: split, output: train}
  - id: evaluate
    name: Evaluate
    template: {scope: builtin, name: evaluate, version: 1}
    position: {x: 816, y: 60}
    inputs:
      model: {kind: output, task: train, output: model}
      data: {kind: output, task: split, output: test}
