# An Experiment as Katib takes it: cubeyard study run examples/tuning/katib.yaml
apiVersion: kubeflow.org/v1beta1
kind: Experiment
metadata:
  name: parabola
spec:
  objective:
    type: maximize
    objectiveMetricName: height
  algorithm:
    algorithmName: grid
  parallelTrialCount: 2
  maxTrialCount: 5
  parameters:
    - name: position
      parameterType: int
      feasibleSpace: {min: "0", max: "8", step: "2"}
  trialTemplate:
    primaryContainerName: measure
    trialParameters:
      - {name: x, reference: position}
    trialSpec:
      apiVersion: batch/v1
      kind: Job
      spec:
        template:
          spec:
            restartPolicy: Never
            containers:
              - name: measure
                image: python:3.11-slim
                command: [python, -c, "print('height =', 10 - (${trialParameters.x} - 6) ** 2)"]
