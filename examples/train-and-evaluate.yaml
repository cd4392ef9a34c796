# Trains a small neural network to tell three interleaved spirals apart:
# make the data, try several learning rates side by side, train with the best, and test on rows that no step has seen.
# It needs only Python's standard library and no network.
#
#   cubeyard run examples/train-and-evaluate.yaml
#   cubeyard run examples/train-and-evaluate.yaml -p epochs=1     # too short: the evaluation fails, and says why
apiVersion: argoproj.io/v1alpha1
kind: Workflow
metadata:
  generateName: train-and-evaluate-
spec:
  entrypoint: pipeline
  arguments:
    parameters:
      - {name: rows, value: "900"}
      - {name: epochs, value: "30"}
      - {name: rates, value: "[0.001, 0.05, 1.5]"}
      - {name: least-accuracy, value: "0.9"}

  templates:
    - name: pipeline
      dag:
        tasks:
          - {name: data, template: make-data}
          - name: search
            template: train
            depends: data
            withParam: "{{workflow.parameters.rates}}"
            arguments:
              parameters: [{name: rate, value: "{{item}}"}]
              artifacts: [{name: data, from: "{{tasks.data.outputs.artifacts.data}}"}]
          - name: train
            template: train
            depends: search
            arguments:
              parameters:
                - name: rate
                  value: "{{= last(sortBy(fromJSON(tasks.search.outputs.parameters.trial), .accuracy)).rate }}"
              artifacts: [{name: data, from: "{{tasks.data.outputs.artifacts.data}}"}]
          - name: evaluate
            template: evaluate
            depends: train
            arguments:
              artifacts:
                - {name: data, from: "{{tasks.data.outputs.artifacts.data}}"}
                - {name: model, from: "{{tasks.train.outputs.artifacts.model}}"}

    - name: make-data
      outputs:
        artifacts: [{name: data, path: /tmp/data}]
      script:
        image: python:3.12-slim
        command: [python]
        env: [{name: ROWS, value: "{{workflow.parameters.rows}}"}]
        source: |
          import csv, math, os, random

          chance, rows = random.Random(0), []
          for number in range(int(os.environ["ROWS"])):
              label, radius = number % 3, chance.uniform(0.1, 1)
              angle = label * 2 * math.pi / 3 + 4 * radius + chance.gauss(0, 0.25)
              rows.append((radius * math.cos(angle), radius * math.sin(angle), label))
          chance.shuffle(rows)

          os.makedirs("/tmp/data")
          fifth = len(rows) // 5
          for name, part in {"test": rows[:fifth], "validation": rows[fifth : 2 * fifth], "train": rows[2 * fifth :]}.items():
              with open(os.path.join("/tmp/data", name + ".csv"), "w", newline="") as file:
                  csv.writer(file).writerows(part)
              print(name, len(part), "rows")

    - name: train
      inputs:
        parameters: [{name: rate}]
        artifacts: [{name: data, path: /tmp/data}]
      outputs:
        parameters: [{name: trial, valueFrom: {path: /tmp/trial.json}}]
        artifacts: [{name: model, path: /tmp/model.json, archive: {none: {}}}]
      script:
        image: python:3.12-slim
        command: [python]
        resources: {requests: {cpu: 500m, memory: 64Mi}}
        env:
          - {name: RATE, value: "{{inputs.parameters.rate}}"}
          - {name: EPOCHS, value: "{{workflow.parameters.epochs}}"}
        source: |
          import csv, json, math, os, random

          def read(name):
              with open(os.path.join("/tmp/data", name + ".csv")) as file:
                  return [([float(x), float(y), 1.0], int(label)) for x, y, label in csv.reader(file)]

          def dot(left, right):
              return sum(a * b for a, b in zip(left, right))

          def forward(point):
              hidden = [math.tanh(dot(weights, point)) for weights in first] + [1.0]
              scores = [dot(weights, hidden) for weights in second]
              powers = [math.exp(score - max(scores)) for score in scores]
              return hidden, [power / sum(powers) for power in powers]

          rate, epochs, chance = float(os.environ["RATE"]), int(os.environ["EPOCHS"]), random.Random(1)
          first = [[chance.gauss(0, 1.5) for _ in range(3)] for _ in range(16)]
          second = [[chance.gauss(0, 0.1) for _ in range(17)] for _ in range(3)]
          rows = read("train")
          for epoch in range(1, epochs + 1):
              chance.shuffle(rows)
              loss = 0.0
              for point, label in rows:
                  hidden, shares = forward(point)
                  loss -= math.log(max(shares[label], 1e-12)) / len(rows)
                  errors = [share - (index == label) for index, share in enumerate(shares)]
                  for unit, weights in enumerate(first):
                      slope = (1 - hidden[unit] ** 2) * dot(errors, [row[unit] for row in second])
                      weights[:] = [weight - rate * slope * value for weight, value in zip(weights, point)]
                  for error, weights in zip(errors, second):
                      weights[:] = [weight - rate * error * value for weight, value in zip(weights, hidden)]
              if epoch % 10 == 0 or epoch == epochs:
                  print(f"epoch {epoch}: loss {loss:.3f}")

          held_out = [(forward(point)[1], label) for point, label in read("validation")]
          accuracy = sum(shares[label] == max(shares) for shares, label in held_out) / len(held_out)
          print(f"rate {rate}: validation accuracy {accuracy:.3f}")
          with open("/tmp/trial.json", "w") as file:
              json.dump({"rate": rate, "accuracy": accuracy}, file)
          with open("/tmp/model.json", "w") as file:
              json.dump({"first": first, "second": second}, file)

    - name: evaluate
      inputs:
        artifacts:
          - {name: data, path: /tmp/data}
          - {name: model, path: /tmp/model.json}
      outputs:
        parameters: [{name: accuracy, globalName: accuracy, valueFrom: {path: /tmp/accuracy}}]
      script:
        image: python:3.12-slim
        command: [python]
        env: [{name: LEAST, value: "{{workflow.parameters.least-accuracy}}"}]
        source: |
          import csv, json, math, os, sys

          with open("/tmp/model.json") as file:
              model = json.load(file)
          matrix = [[0] * 3 for _ in range(3)]
          with open(os.path.join("/tmp/data", "test.csv")) as file:
              for x, y, label in csv.reader(file):
                  hidden = [math.tanh(a * float(x) + b * float(y) + c) for a, b, c in model["first"]] + [1.0]
                  scores = [sum(weight * value for weight, value in zip(row, hidden)) for row in model["second"]]
                  matrix[int(label)][scores.index(max(scores))] += 1

          for label, row in enumerate(matrix):
              print(f"spiral {label} was taken for 0, 1, 2: {row}")
          accuracy = sum(matrix[label][label] for label in range(3)) / sum(map(sum, matrix))
          print(f"test accuracy {accuracy:.3f}")
          with open("/tmp/accuracy", "w") as file:
              file.write(f"{accuracy:.3f}")
          if accuracy < float(os.environ["LEAST"]):
              sys.exit(f"The accuracy is below {os.environ['LEAST']}. Train for more epochs.")
