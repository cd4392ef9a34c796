from myapp.compat.kfp import experiments
from myapp.compat.kfp.dialect import KFP, Name, Reply, reply
from myapp.compat.kfp.experiments import EXPERIMENTS
from myapp.compat.kfp.tables import Record
from myapp.compat.kfp.v1.references import OwnedQuery, Referring, reference
from myapp.pipelines.api.fields import BriefText
from myapp.rest import Call, Router

router = Router("Kubeflow", KFP)
_ALL = "/apis/v1beta1/experiments"


class ExperimentInput(Referring):
    name: Name
    description: BriefText = ""


@router.get(_ALL)
def list_experiments(call: Call, query: OwnedQuery) -> Reply:
    [namespace] = query.owned_by("NAMESPACE")
    return experiments.listed(call, namespace, query).reply("experiments", _view)


@router.post(_ALL)
def create_experiment(call: Call, body: ExperimentInput) -> Reply:
    return _view(experiments.create(call, body.referred("NAMESPACE"), body.name, body.description))


@router.get(_ALL + "/{id}")
def get_experiment(call: Call, id: str) -> Reply:
    return _view(EXPERIMENTS.require(call.session, call.actor, id))


def _view(found: Record) -> Reply:
    return reply(
        id=str(found.id),
        name=found.name,
        description=found.Experiment.description,
        created_at=found.Experiment.created_at,
        storage_state=f"STORAGESTATE_{found.storage_state}",
        resource_references=[reference("NAMESPACE", found.project)],
    )
