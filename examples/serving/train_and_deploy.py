"""From data to an endpoint. With `cubeyard up` running: `cubeyard run examples/serving/train_and_deploy.py`."""

from cubeyard import dsl

download = dsl.job_template("download")
split = dsl.job_template("split-data")
train = dsl.job_template("train-sklearn")
evaluate = dsl.job_template("evaluate")
register = dsl.job_template("register-model")
deploy = dsl.job_template("deploy-model")


@dsl.pipeline
def train_and_deploy(name: str = "iris", algorithm: str = "random-forest", least_accuracy: float = 0.85):
    data = split(data=download(sample="iris").output, stratify="target")
    model = train(data=data.outputs["train"], algorithm=algorithm).output
    scored = evaluate(model=model, data=data.outputs["test"])
    with dsl.If(scored.outputs["score"] >= least_accuracy):
        version = register(model=model, name=name, aliases=["production"]).outputs["version"]
        deploy(model=version)
