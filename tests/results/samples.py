"""Workflows whose tasks report metrics and visualisations."""

import gzip
import io
import json
import shlex
import tarfile
import zipfile

from tests.api.workflows import shell, workflow

METRICS, UI_METADATA = "mlpipeline-metrics", "mlpipeline-ui-metadata"
ROC_SCHEMA = [{"name": name, "type": "NUMBER"} for name in ("fpr", "tpr", "thresholds")]


def inline(kind, source, **more):
    return {"type": kind, "storage": "inline", "source": source, **more}


def metrics_file(**values):
    return json.dumps({"metrics": [{"name": name, "numberValue": value} for name, value in values.items()]})


def reporter(name="main", metrics=None, outputs=None, then="", **more):
    """A task that writes this text as its metrics and these visualisations, and then runs a script."""
    files = {METRICS: metrics, UI_METADATA: None if outputs is None else json.dumps({"outputs": outputs})}
    files = {artifact: text for artifact, text in files.items() if text is not None}
    script = "".join(f"printf %s {shlex.quote(text)} > /tmp/{artifact}\n" for artifact, text in files.items())
    artifacts = [{"name": artifact, "path": f"/tmp/{artifact}"} for artifact in files]
    return shell(script + then, name, outputs={"artifacts": artifacts}, **more)


def trial(parameters, metrics=None, outputs=None):
    declared = [{"name": name, "value": value} for name, value in parameters.items()]
    return workflow(reporter(metrics=metrics, outputs=outputs), arguments={"parameters": declared})


def tgz(files):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for name, data in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
    return gzip.compress(buffer.getvalue(), 1)


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return buffer.getvalue()
