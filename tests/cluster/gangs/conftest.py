import pytest
from sqlalchemy import select

from myapp.compute.kubernetes import labels
from myapp.compute.kubernetes.gangs.marks import GANG_OF
from myapp.compute.kubernetes.resources import JOBS, PODS, SECRETS, SERVICES
from myapp.runs.kubernetes.observing.models import RunPod
from tests.cluster.driving import ClusterPlatform
from tests.harness import eventually

FOREVER = "sleep 3600"


class GangPlatform(ClusterPlatform):
    def made_for_gangs(self, uid, *kinds):
        selector = f"{labels.RUN}={uid},{GANG_OF}"
        kinds = kinds or (PODS, JOBS, SERVICES, SECRETS)
        return [each for kind in kinds for each in self.api.list(kind, labelSelector=selector)]

    def await_clean(self, uid):
        eventually(lambda: not self.made_for_gangs(uid), "all that was made for the gang to go")

    def pod_rows(self, uid):
        """Of every pod that the run has ever had."""
        with self.database.read() as session:
            return session.scalars(select(RunPod).filter_by(run_id=self.run(uid).id)).all()

    def members(self, uid, label="main"):
        """Each one's phase and exit code, by name."""
        listed = self.nodes(uid)[label].details["gang"]["members"]
        return {each["name"]: (each["phase"], each.get("exit_code")) for each in listed}

    def member_log(self, uid, member, label="main"):
        return self.log(uid, label, "--container", member)


@pytest.fixture
def platform(registered, kubernetes, cli):
    return GangPlatform(registered, kubernetes, cli)
