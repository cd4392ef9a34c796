"""Makes all that a revision's pods need in a cluster."""

from myapp.clusters.options import platform_url
from myapp.compute.kubernetes.resources import DEPLOYMENTS, SECRETS, KubeObject
from myapp.engine.diagnosis import SetupError
from myapp.runs.kubernetes.launching.refusing import explaining_faults
from myapp.serving import failures
from myapp.serving.kubernetes import manifests
from myapp.serving.kubernetes.standing import Standing
from myapp.serving.kubernetes.vetting import SET_AN_ADDRESS
from myapp.serving.models import Revision
from myapp.serving.servers.planning import plan_for
from myapp.serving.specs import ReplicaSpec
from myapp.workloads.kubernetes.launching import Launcher
from myapp.workspaces.opening import open_to_tasks


def prepare(launcher: Launcher, standing: Standing, deployment: KubeObject | None) -> KubeObject:
    """Before any new pod. Gives the Deployment, which it makes if there is none. Raises SetupError."""
    installation, where = launcher.installation, launcher.place_of(standing.project_id)
    keeper = launcher.keeper_of(standing.project_id)
    with explaining_faults(), keeper.lock:
        keeper.make_ready()
        with installation.database.read() as session:
            revision = session.get_one(Revision, standing.id)
            spec, version = ReplicaSpec.model_validate(revision.spec), revision.version
            token, order = installation.cipher.decrypt(revision.encrypted_token).decode(), None
            if spec.model and not version:
                raise SetupError.of(failures.model_deleted(spec.model))
            plan = plan_for(manifests.setting_for(revision.service.name or standing.uid, spec, version))
            if version:
                order = manifests.order_for(standing.uid, plan, version, _way_back(launcher), token)
            placement = launcher.placement(session, standing.held.terms, keeper)
            # Only a plain service may have its program there. It has no owner, and so no private workspace.
            furnishings = launcher.furnishings(session, standing.project_id, None, workspaces=spec.server == "plain")
    for folder in filter(None, (mount.sub_path for mount in furnishings.workspaces)):
        open_to_tasks(installation.home.workspaces / folder)
    where.api.apply(SECRETS, manifests.secret_for(standing.uid, where, token, order))
    return deployment or where.api.create(
        DEPLOYMENTS, manifests.deployment_for(standing.uid, where, spec, plan, furnishings, placement)
    )


def _way_back(launcher: Launcher) -> str:
    if url := platform_url(launcher.cluster, launcher.installation.settings):
        return url
    raise SetupError("NoPlatformUrl", "its pod knows no address of Cubeyard to fetch the model from", SET_AN_ADDRESS)
