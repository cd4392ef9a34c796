const SCRIPT = `import math, sys, time

rate, depth, optimizer = float(sys.argv[1]), int(sys.argv[2]), sys.argv[3]
floor = (math.log10(rate) + 2) ** 2 / 10 + (depth - 5) ** 2 / 50 + (optimizer == "sgd") / 10
for step in range(1, 11):
    time.sleep(0.05)
    print(f"::metrics:: step={step} loss={floor + 1 / step}", flush=True)
`;

/** A study that needs nothing but Python, and fills every chart. */
export const EXAMPLE = {
  name: "example",
  parameters: {
    rate: { type: "float", min: 0.00001, max: 1, log: true },
    depth: { type: "int", min: 1, max: 8 },
    optimizer: { type: "choice", values: ["adam", "sgd"] },
  },
  objectives: [{ metric: "loss", direction: "minimize" }],
  pruner: { name: "median" },
  budget: { trials: 30 },
  parallelism: 2,
  trial: {
    command: ["python", "train.py", "{{parameters.rate}}", "{{parameters.depth}}", "{{parameters.optimizer}}"],
    files: { "train.py": SCRIPT },
  },
};
