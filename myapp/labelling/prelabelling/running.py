"""Goes through the items that no person has labelled, and stores the model's answers a few at a time."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from sqlalchemy import func, select

from myapp.data.datasets.fetching import open_file
from myapp.data.datasets.models import DatasetFile
from myapp.data.operations.failures import OperationError
from myapp.data.operations.work import Work
from myapp.errors import InvalidInputError
from myapp.labelling.annotations import Annotation
from myapp.labelling.checking import fitted
from myapp.labelling.finding import by_id, locked
from myapp.labelling.findings import annotation_of
from myapp.labelling.formats.shapes import Finding
from myapp.labelling.inputs import PrelabelInput
from myapp.labelling.labels import ids_by_name
from myapp.labelling.models import Item, LabellingProject
from myapp.labelling.prelabelling.answers import AnswerReader, UnknownAnswerError
from myapp.labelling.prelabelling.asking import Asker
from myapp.labelling.problems import Problems
from myapp.labelling.progress import counts_of
from myapp.labelling.storing import count_labels, suggest, takes_suggestions

MAX_FILE_BYTES = 64 * 2**20
_AT_ONCE = 4
_BATCH = 32
_HOPELESS = 8 * _BATCH


def prelabel(work: Work, labelling_id: int, given: PrelabelInput) -> dict[str, Any]:
    database = work.installation.database
    wanted = select(Item).filter_by(labelling_id=labelling_id).where(Item.state.in_(("open", "skipped")))
    wanted = wanted if given.again else wanted.filter_by(prelabelled=False)
    with database.read() as session:
        labelling = by_id(session, labelling_id)
        total = session.scalar(select(func.count()).select_from(wanted.subquery())) or 0
        is_first = not counts_of(session, [labelling_id])[labelling_id].prelabelled
    total, asked, last = total if given.limit is None else min(total, given.limit), 0, 0
    with Asker(work, given.service, labelling.medium, given.path) as asker, ThreadPoolExecutor(_AT_ONCE) as pool:
        job = _Job(work, labelling, asker, given)
        while asked < total:
            work.progress("Asking the model", asked, total, "items")
            with database.read() as session:
                following = wanted.where(Item.number > last).order_by(Item.number)
                if not (items := session.scalars(following.limit(min(_BATCH, total - asked))).all()):
                    break
            job.store(dict(zip([each.id for each in items], pool.map(job.answer_for, items), strict=True)))
            asked, last = asked + len(items), items[-1].number
            # Once some are pre-labelled, the few that are left may just be the damaged ones.
            if job.problems.count == asked and (asked >= _HOPELESS or (asked == total and is_first)):
                first = job.problems.sentences(1)[0]
                raise OperationError(f"Each item that was tried has failed. {first}", "Check the model and the labels.")
    for name, count in job.unknown.most_common():
        times = "once" if count == 1 else f"{count:,} times"
        advice = "Map it with `names`, and pre-label with `again`."
        job.problems.add(f"Class {name}", f"No label has this name, so it is left out {times}. {advice}")
    return {**job.counts, "model": asker.mark["model"], **job.problems.as_result()}


class _Job:
    def __init__(self, work: Work, labelling: LabellingProject, asker: Asker, given: PrelabelInput) -> None:
        self._work, self._labelling, self._asker = work, labelling, asker
        self._is_single = labelling.task == "classes" and not labelling.several
        threshold = (0 if self._is_single else 0.5) if given.threshold is None else given.threshold
        labels = list(ids_by_name(labelling))
        self._reader = AnswerReader(labelling.task, labelling.several, labels, given.names, threshold, asker.mark)
        self.problems, self.unknown, self.counts = Problems(), Counter[str](), Counter(items=0, annotations=0)

    def answer_for(self, item: Item) -> list[Finding] | str:
        """Or why there is none. It runs in the pool."""
        try:
            outputs, size = self._asker.ask(*self._content_of(item))
            return self._reader.findings(outputs, size or (item.width or 1, item.height or 1))
        except UnknownAnswerError as error:
            advice = "The documentation of labelling lists the answers that are understood."
            raise OperationError(
                f"The service {self._asker.mark['service']} cannot pre-label. {error}", advice
            ) from None
        except OperationError:
            raise
        except InvalidInputError as error:
            return str(error)

    def store(self, answers: dict[int, list[Finding] | str]) -> None:
        with self._work.installation.database.write() as session:
            labelling, changed = locked(session, self._labelling.id), []
            for item in session.scalars(select(Item).where(Item.id.in_(answers)).order_by(Item.number)).all():
                try:
                    annotations = self._annotations(labelling, item, answers[item.id])
                except InvalidInputError as error:
                    self.problems.add(item.path or f"Row {item.number}", str(error))
                    continue
                if takes_suggestions(item):  # a person may have labelled it while the model was asked
                    suggest(item, annotations)
                    changed.append(item)
                    self.counts.update(items=1, annotations=len(annotations))
            count_labels(session, changed)

    def _annotations(self, labelling: LabellingProject, item: Item, answer: list[Finding] | str) -> list[Annotation]:
        if isinstance(answer, str):
            raise InvalidInputError(answer)
        ids = ids_by_name(self._labelling)  # by the names that the model's classes were given at the start
        if not self._is_single:
            self.unknown.update(each.label for each in answer if each.label not in ids)
            answer = [each for each in answer if each.label in ids]
        return fitted(labelling, item, [annotation_of(each, item, ids) for each in answer]) if answer else []

    def _content_of(self, item: Item) -> tuple[bytes, str]:
        if item.text is not None:
            return item.text.encode(), "text/plain; charset=utf-8"
        with self._work.installation.database.read() as session:
            named = select(DatasetFile).filter_by(version_id=self._labelling.version_id, path=item.path)
            file = next(each for each in session.scalars(named) if each.path == item.path)
        if file.size > MAX_FILE_BYTES:
            raise InvalidInputError(f"It is larger than {MAX_FILE_BYTES // 2**20} MiB.")
        with open_file(self._work.installation, file) as stream:
            return stream.read(), file.media_type
