from myapp.home import Installation
from myapp.workloads.kinds import Kind, Occasion, Plan
from myapp.workloads.targets import Target


class ReplicaKind(Kind):
    """Its uid is its replica's name. The rest is loaded only when one starts."""

    name = "replica"
    noun = "replica"
    is_personal = False

    def plan(self, occasion: Occasion) -> Plan:
        from myapp.serving.local.launching import plan_start

        return plan_start(occasion)

    def prepare(self, installation: Installation, target: Target) -> None:
        from myapp.serving.local.launching import learn_model

        learn_model(installation, target)


KINDS = (ReplicaKind(),)
