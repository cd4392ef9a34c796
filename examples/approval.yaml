# Waits for a person. Start it, then in another terminal:
#   cubeyard resume @latest -p deploy=yes
apiVersion: argoproj.io/v1alpha1
kind: Workflow
metadata:
  generateName: approval-
spec:
  entrypoint: release
  templates:
    - name: release
      steps:
        - - {name: ask, template: ask}
        - - name: deploy
            template: deploy
            when: "'{{steps.ask.outputs.parameters.deploy}}' == 'yes'"
    - name: ask
      suspend: {}
      outputs:
        parameters:
          - name: deploy
            enum: ["yes", "no"]
            valueFrom: {supplied: {}}
    - name: deploy
      container:
        image: busybox:1.37
        command: [echo, deploying]
