"""One service with no database and no processes. The test plays its fleet, its traffic and its clock."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta

from myapp.serving.control.deciding import decide
from myapp.serving.control.facts import Crash, ReplicaFacts, RevisionFacts, Situation, Why
from myapp.serving.control.plans import End, Memory, Note, Scale, Serve, TakeOver
from myapp.serving.specs import Rollout, Scaling
from myapp.serving.traffic.loads import Load

NO_QUOTA = Why("Quota", "The group's quota is used up.")
BROKEN = Why("ModelUnloadable", "Its model is cut short.", "Register it again.")


class World:
    def __init__(self, **scaling):
        self.now = datetime(2030, 1, 1, tzinfo=UTC)
        self.scaling = Scaling(**{"max_replicas": max(scaling.get("min_replicas", 1), 1)} | scaling)
        self.is_stopped = False
        self.live, self.ended, self.reasons = {}, {}, []
        self.memory = Memory()

    @classmethod
    def serving(cls, **scaling):
        world = cls(**scaling)
        world.settle(world.deploy())
        assert world.live[1].role == "stable"
        return world

    def deploy(self, role="next", **rollout):
        number = len(self.live) + len(self.ended) + 1
        self.live[number] = RevisionFacts(number, f"revision {number}", role, "Starting", Rollout(**rollout))
        return number

    def set(self, number, **facts):
        self.live[number] = replace(self.live[number], **facts)

    def rescale(self, **scaling):
        self.scaling = self.scaling.model_copy(update=scaling)

    def restart_leader(self):
        self.memory = Memory()

    def turn(self, after=0):
        """What each live revision wants then."""
        self.now += timedelta(seconds=after)
        situation = Situation(self.now, self.scaling, tuple(self.live.values()), self.is_stopped)
        for number, change in decide(situation, self.memory).changes:
            match change:
                case Serve():
                    self.set(number, phase="Serving")
                case TakeOver():
                    self.set(number, role="stable")
                case End():
                    self.ended[number] = change
                    del self.live[number]
                case Scale(replicas, because):
                    self.set(number, wanted=replicas)
                    self.reasons.append(because)
                case Note(why):
                    self.set(number, note=why)
        return {number: each.wanted for number, each in self.live.items()}

    def has(self, number, *phases, obstacle=None):
        """Replicas keep their times for as long as they keep their place and phase."""
        before = dict(enumerate(self.live[number].replicas))
        replicas = [
            before[place]
            if place in before and before[place].phase == phase
            else ReplicaFacts(
                phase, self.now, self.now if phase == "Ready" else None, obstacle if phase == "Pending" else None
            )
            for place, phase in enumerate(phases)
        ]
        self.set(number, replicas=tuple(replicas))

    def settle(self, number):
        """It gets what it wants, ready."""
        self.has(number, *["Ready"] * self.turn()[number])
        return self.turn()

    def crash(self, number, was_ready=True):
        self.set(number, crashes=(*self.live[number].crashes, Crash(BROKEN, self.now, was_ready)))

    def traffic(self, number, per_second=0, under_way=0):
        self.set(number, load=Load(requests=round(10 * per_second), busy_seconds=10 * under_way), used_at=self.now)

    def answered(self, number, requests, errors=0, **more):
        self.set(number, record=Load(requests=requests, errors=errors, **more))

    def uses(self, number, metric, *percents):
        """None is a replica that has not been measured."""
        replicas = zip(self.live[number].replicas, percents, strict=True)
        self.set(
            number, replicas=tuple(replace(each, usage={} if it is None else {metric: it}) for each, it in replicas)
        )
