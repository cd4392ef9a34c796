apiVersion: argoproj.io/v1alpha1
kind: Workflow
metadata: {generateName: by-hand-}
spec:
  entrypoint: main
  templates:
    - name: main
      steps:
        - - name: publish
            template: publish
        - - name: use
            template: use
            arguments:
              parameters: [{name: dataset, value: "{{steps.publish.outputs.parameters.version}}"}]
        - - name: show
            template: show
            arguments:
              artifacts: [{name: data, s3: {key: "{{steps.use.outputs.parameters.data}}"}}]
    - name: publish
      inputs:
        parameters: [{name: cubeyard-publish-dataset, value: "{}"}, {name: name, value: prices}]
        artifacts: [{name: data, raw: {data: "id;price\n00123;1,5\n00124;2,25\n"}}]
      outputs:
        parameters: [{name: version, valueFrom: {supplied: {}}}]
      suspend: {}
    - name: use
      inputs:
        parameters: [{name: cubeyard-use-dataset, value: "{}"}, {name: dataset}]
      outputs:
        parameters: [{name: data, valueFrom: {supplied: {}}}]
      suspend: {}
    - name: show
      inputs:
        artifacts: [{name: data, path: /tmp/data.csv}]
      container: {image: busybox, command: [cat, /tmp/data.csv]}
