"""What a run or a recurring run belongs to. Anyone can write labels, so they lead only into the run's own project."""

from collections.abc import Hashable
from typing import Any

from sqlalchemy import Select
from sqlalchemy.orm import Session

from myapp.compat.kfp.experiments import EXPERIMENTS
from myapp.compat.kfp.jobs import JOBS
from myapp.compat.kfp.pipelines import PIPELINES
from myapp.compat.kfp.tables import Record
from myapp.compat.kfp.versions import VERSIONS
from myapp.pipelines.models import Pipeline, PipelineVersion
from myapp.pipelines.naming import PIPELINE_LABEL, SCHEDULE_LABEL, VERSION_LABEL, number_in_label
from myapp.projects.models import Project
from myapp.runs.models import Experiment, Run
from myapp.schedules.models import Schedule


class Relations:
    """Lives for one reply, and asks only once for what its rows have in common."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._known: dict[Hashable, Record | None] = {}

    def experiment(self, of: Run | Schedule) -> Record | None:
        name = of.run_options["experiment"] if isinstance(of, Schedule) else of.experiment and of.experiment.name
        return self._first(("experiment", name), EXPERIMENTS.rows.where(Experiment.name == name), of) if name else None

    def pipeline(self, of: Run | Schedule) -> Record | None:
        wanted = of.pipeline_id if isinstance(of, Schedule) else number_in_label(of.labels, PIPELINE_LABEL)
        return self._first(("pipeline", wanted), PIPELINES.rows.where(Pipeline.id == wanted), of) if wanted else None

    def version(self, of: Run | Schedule) -> Record | None:
        """Of a schedule that names none, the latest."""
        number = of.version if isinstance(of, Schedule) else number_in_label(of.labels, VERSION_LABEL)
        if (pipeline := self.pipeline(of)) is None or (number is None and isinstance(of, Run)):
            return None
        rows = VERSIONS.rows.where(Pipeline.id == pipeline.id).order_by(PipelineVersion.number.desc())
        rows = rows if number is None else rows.where(PipelineVersion.number == number)
        return self._first(("version", pipeline.id, number), rows, of)

    def job(self, run: Run) -> Record | None:
        wanted = number_in_label(run.labels, SCHEDULE_LABEL)
        return self._first(("job", wanted), JOBS.rows.where(Schedule.id == wanted), run) if wanted else None

    def _first(self, what: Hashable, rows: Select[*tuple[Any, ...]], of: Run | Schedule) -> Record | None:
        if (key := (of.project_id, what)) not in self._known:
            self._known[key] = self._session.execute(rows.where(Project.id == of.project_id).limit(1)).first()
        return self._known[key]
