from functools import partial

from myapp.compat.kfp import experiments
from myapp.compat.kfp.dialect import KFP, Name, OptionalName, Reply, reply
from myapp.compat.kfp.experiments import EXPERIMENTS
from myapp.compat.kfp.tables import Record
from myapp.compat.kfp.v2.specs import ScopedQuery
from myapp.pipelines.api.fields import BriefText
from myapp.rest import Call, LenientInput, Router

router = Router("Kubeflow", KFP)
_ALL = "/apis/v2beta1/experiments"


class ExperimentInput(LenientInput):
    display_name: Name
    description: BriefText = ""
    namespace: OptionalName = ""


@router.get(_ALL)
def list_experiments(call: Call, query: ScopedQuery) -> Reply:
    return experiments.listed(call, query.namespace, query).reply("experiments", partial(_view, call))


@router.post(_ALL)
def create_experiment(call: Call, body: ExperimentInput) -> Reply:
    return _view(call, experiments.create(call, body.namespace, body.display_name, body.description))


@router.get(_ALL + "/{id}")
def get_experiment(call: Call, id: str) -> Reply:
    return _view(call, EXPERIMENTS.require(call.session, call.actor, id))


def _view(call: Call, found: Record) -> Reply:
    return reply(
        experiment_id=str(found.id),
        display_name=found.name,
        description=found.Experiment.description,
        created_at=found.Experiment.created_at,
        last_run_created_at=experiments.last_run_created_at(call.session, found),
        namespace=found.project,
        storage_state=found.storage_state,
    )
