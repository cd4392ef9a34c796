import json

import pytest
import yaml

from cubeyard.workflow.gangs import read_gang
from tests.tuning.ways_in.conftest import read, said

X = "${trialParameters.value}"


def pod(script="true", name="train", **container):
    containers = [{"name": name, "image": "busybox", "command": ["sh", "-c", script], **container}]
    return {"spec": {"restartPolicy": "Never", "containers": containers}}


def job(*arguments, **container):
    return {"apiVersion": "batch/v1", "kind": "Job", "spec": {"template": pod(*arguments, **container)}}


def operator_job(kind, field, **replicas):
    specs = {name: {"replicas": count, "template": template} for name, (count, template) in replicas.items()}
    return {"apiVersion": "kubeflow.org/v1", "kind": kind, "spec": {field: specs}}


def experiment(trial=None, references=(), template=None, **fields):
    listed = [{"name": name, "reference": to} for name, to in {"value": "x", **dict(references)}.items()]
    spec = {
        "objective": {"type": "maximize", "objectiveMetricName": "score"},
        "algorithm": {"algorithmName": "grid"},
        "parameters": [{"name": "x", "parameterType": "discrete", "feasibleSpace": {"list": ["1", "2.50"]}}],
        "trialTemplate": {"trialParameters": listed, **(template or {"trialSpec": trial or job()})},
        **fields,
    }
    document = {"apiVersion": "kubeflow.org/v1beta1", "kind": "Experiment", "metadata": {"name": "e"}, "spec": spec}
    return yaml.safe_dump(json.loads(json.dumps(document)), sort_keys=False)


def settings(name, **values):
    return {"algorithmName": name, "algorithmSettings": [{"name": k, "value": v} for k, v in values.items()]}


def ranged(name="x", kind="double", **space):
    return {"name": name, "parameterType": kind, "feasibleSpace": space}


def results(search):
    assert search.get()["state"] == "succeeded", search.get()["cause"]
    return {trial["parameters"]["x"]: trial["metrics"] for trial in search.trials()}


def test_an_experiments_settings_become_the_studys():
    result = read(
        experiment(
            references={"n": "model.depth"},
            parameters=[
                ranged(min="1e-5", max="0.1", distribution="logUniform"),
                ranged("model.depth", "int", min="2", max="8", step="2"),
            ],
            objective={"type": "minimize", "objectiveMetricName": "loss", "goal": 0.1, "additionalMetricNames": ["f1"]},
            algorithm=settings("tpe", random_state="7", n_startup_trials="4", n_EI_candidates="9"),
            earlyStopping=settings("medianstop", min_trials_required="2"),
            maxTrialCount=9,
            maxFailedTrialCount=3,
        )
    )
    assert {name: each for name, each in result.required().items() if name != "trial"} == {
        "kind": "Study",
        "name": "e",
        "parameters": {
            "x": {"type": "float", "min": 1e-5, "max": 0.1, "log": True},
            "model_depth": {"type": "int", "min": 2, "max": 8, "step": 2},
        },
        "objectives": [{"metric": "loss", "direction": "minimize", "strategy": "min", "goal": 0.1}],
        "metrics": {"additional": ["f1"]},
        "sampler": {"name": "tpe", "seed": 7, "startupTrials": 4},
        "pruner": {"name": "median", "startupTrials": 2, "warmupSteps": 4},
        "budget": {"trials": 9, "failures": 2},
        "parallelism": 3,
    }
    assert "n_EI_candidates" in said(result, "warning")
    assert "'model_depth' here" in said(result, "warning")


@pytest.mark.parametrize(
    ("text", "cause", "line"),
    [
        (experiment(algorithm=settings("darts"), maxTrialCount=1), "'darts' is not supported", "darts"),
        (experiment(metricsCollectorSpec={"collector": {"kind": "Custom"}}), "Custom is not supported", "Custom"),
        (experiment({"kind": "PipelineRun", "spec": {}}), "'PipelineRun' is not supported", "PipelineRun"),
        (experiment(parameters=[ranged(kind="int", min="9", max="1")]), "reversed", "min:"),
        (experiment(parameters=[ranged(min="a", max="1")]), "not a number", "min:"),
        (experiment(job("echo ${trialParameters.valeu}")), "Did you mean 'value'?", "valeu"),
        (experiment(references={"a": "absent"}), "which is no parameter", "absent"),
        (experiment(references={"a": "${trialSpec.Labels[b]}"}), "has no Labels[b]", "Labels"),
        (experiment(job(workDir="/")), "Did you mean 'workingDir'?", "workDir"),
        (experiment(maxTrailCount=1), "Did you mean 'maxTrialCount'?", "maxTrailCount"),
    ],
    ids=lambda each: each if len(each) < 40 else "",
)
def test_what_cannot_be_honoured_is_refused_by_name_at_its_line(text, cause, line):
    [problem] = read(text).problems
    assert cause in str(problem)
    assert line in text.splitlines()[problem.line - 1]


def test_the_operators_jobs_become_gangs():
    def members(trial):
        template = read(experiment(trial)).required()["trial"]["workflow"]["spec"]["templates"][0]
        gang = read_gang(template["annotations"])
        return gang.framework, [(each.name, each.role.amounts.get("memory")) for each in gang.members]

    small, large = (pod(resources={"limits": {"memory": size}}) for size in ("1Gi", "2Gi"))
    tensorflow = operator_job("TFJob", "tfReplicaSpecs", PS=(1, large), Worker=(1, small), Chief=(1, small))
    assert members(tensorflow) == ("tensorflow", [("chief-0", "1Gi"), ("worker-0", "1Gi"), ("ps-0", "2Gi")])
    mpi = operator_job("MPIJob", "mpiReplicaSpecs", Worker=(1, large), Launcher=(1, pod("mpirun a")))
    assert members(mpi) == ("mpi", [("launcher-0", None), ("worker-0", "2Gi")])
    unlike = operator_job("PyTorchJob", "pytorchReplicaSpecs", Master=(1, pod("a")), Worker=(1, pod("b")))
    assert "Worker differs from Master in its command" in said(read(experiment(unlike)))


def test_a_job_runs_with_its_placeholders_and_its_best_report_counts(lab):
    references = {"name": "${trialSpec.Name}", "team": "${trialSpec.Labels[team]}"}
    script = f'echo "score = {X}"; echo score=0; echo "${{trialParameters.team}} ${{trialParameters.name}}"'
    search = lab.search(experiment({**job(script), "metadata": {"labels": {"team": "vision"}}}, references))
    assert results(search) == {"1": {"score": 1}, "2.50": {"score": 2.5}}
    assert f"vision {lab.runs()[0].name}" in lab.log(search.trials()[0]["run_id"])


@pytest.mark.parametrize(
    ("source", "line"),
    [
        ({"fileSystemPath": {"path": "/katib/m.json", "kind": "File", "format": "JSON"}}, f'{{"score": "{X}"}}'),
        (
            {"fileSystemPath": {"path": "/katib/m.json"}, "filter": {"metricsFormat": [r"(\w+) is (\S+)"]}},
            f"score is {X}",
        ),
    ],
)
def test_metrics_are_collected_from_a_file(lab, source, line):
    collector = {"collector": {"kind": "File"}, "source": source}
    search = lab.search(experiment(job(f"echo '{line}' > /katib/m.json; echo score=9"), metricsCollectorSpec=collector))
    assert results(search) == {"1": {"score": 1}, "2.50": {"score": 2.5}}


def test_a_pytorch_job_runs_as_a_gang_whose_size_is_searched(lab):
    member = pod('echo "score=$WORLD_SIZE"')
    trial = operator_job("PyTorchJob", "pytorchReplicaSpecs", Master=(1, member), Worker=(X, member))
    search = lab.search(experiment(trial, parameters=[ranged(kind="int", min="1", max="2")]))
    assert results(search) == {"1": {"score": 2}, "2": {"score": 3}}


def test_an_argo_workflow_runs_from_a_config_map(lab):
    container = {"image": "busybox", "command": ["echo", f"score={X}"]}
    trial = {"kind": "Workflow", "spec": {"entrypoint": "a", "templates": [{"name": "a", "container": container}]}}
    text = experiment(template={"configMap": {"configMapName": "trials", "templatePath": "t.yaml"}})
    assert "was not given" in said(read(text))
    held = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "trials"}}
    text += "---\n" + yaml.safe_dump({**held, "data": {"t.yaml": yaml.safe_dump(trial)}})
    assert results(lab.search(text)) == {"1": {"score": 1}, "2.50": {"score": 2.5}}
