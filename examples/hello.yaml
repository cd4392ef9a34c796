# cubeyard run examples/hello.yaml -p name=you
apiVersion: argoproj.io/v1alpha1
kind: Workflow
metadata:
  generateName: hello-
spec:
  entrypoint: greet
  arguments:
    parameters:
      - {name: name, value: world}
  templates:
    - name: greet
      container:
        image: busybox:1.37
        command: [echo]
        args: ["hello {{workflow.parameters.name}}"]
