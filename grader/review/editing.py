"""What a marker can change: each act is checked against the live state, and saved as one step."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import msgspec

from grader.gradebook import (
    Change,
    GroupComment,
    Judgement,
    MarkingStep,
    RubricDirection,
    RubricItem,
    Subject,
    basis_of,
)
from grader.kinds import kind_of
from grader.model import GraderError, Status, Verdict, failure_key
from grader.review.forms import (
    CommentForm,
    ItemForm,
    MarkForm,
    RubricForm,
    parse_points,
    parse_text,
    points_as_typed,
)
from grader.review.markers import Marker, shown_name
from grader.review.state import ClassState


@dataclass
class Conflict(Exception):
    """The thing changed after the marker was shown it, so their change was not saved."""

    marker: str  # Who changed it; empty if the change was an undo.
    lines: list[str]  # How it stands now.
    form: dict[str, Any]  # The fields that it has now, with its revision.


class Editor:
    """The acts of one marker. Use it inside `state.current()`, with `write` for a change."""

    def __init__(self, state: ClassState, marker: Marker) -> None:
        self._state, self._marker = state, marker

    def mark_form(self, name: str, key: str) -> dict[str, Any]:
        """The fields of a `MarkForm`, filled with what was last saved for this answer."""
        saved = self._saved(name, key)
        return {
            "seen": msgspec.to_builtins(basis_of(self._state.latest.get(key), name)),
            "revision": self._revision(self._mark_subjects(name, key)),
            "points": points_as_typed(saved.points),
            "rubric": saved.rubric,
            "comment": saved.comment,
            "reason": saved.reason,
        }

    def mark(self, name: str, key: str, form: MarkForm) -> None:
        """Mark a written answer or override a score, for the whole team."""
        state, task = self._state, self._state.task(name)
        if state.grade(key).status is Status.PENDING:
            raise GraderError("This work has not been graded yet. Mark it once `grade` has run.")
        if form.seen != basis_of(state.latest.get(key), name):
            raise GraderError("This answer changed after it was shown. Reload the page.")
        points, reason = parse_points(form.points, 0, task.points), parse_text(form.reason)
        rubric = self._fitting_items(name, form.rubric, points)
        overrides = points is not None and self.has_automatic_score(name, key)
        if overrides and not (reason or rubric):
            raise GraderError("Give a reason for the override. The student will read it.")
        saved = self._saved(name, key)
        if reason and points is None and not rubric and not saved.has_points:
            raise GraderError("Give the points that this reason is for, or clear it.")
        subjects = self._mark_subjects(name, key)
        if form.revision != self._revision(subjects):
            lines = self._mark_in_words(saved)
            raise Conflict(self._changer(subjects), lines, self.mark_form(name, key))
        same_typed = points_as_typed(points) == points_as_typed(saved.points)
        same_points = same_typed and rubric == saved.rubric
        only_words = same_points and saved.has_points and state.progress(name, key) == "marked"
        changes = [
            Judgement(
                task=name,
                student=member,
                points=points,
                rubric=rubric,
                comment=parse_text(form.comment),
                reason=reason if points is not None or rubric else "",
                max=task.points,
                basis=basis_of(state.latest.get(member), name),
                marker=saved.marker if only_words else self._marker.name,
                counts_down=saved.counts_down if rubric else None,
            )
            for member in state.team(key)
        ]
        act = "override" if overrides else "mark" if changes[0].has_points else "change"
        self._record(f"{act} on {name}", changes)

    def has_automatic_score(self, name: str, key: str) -> bool:
        """Whether points typed for this task would replace a score, and so need a reason."""
        grade = self._state.grade(key)
        found = (task for task in grade.result.tasks if task.name == name)
        scored = any(task.verdict is not Verdict.UNMARKED for task in found)
        return scored and grade.result.status is Status.GRADED

    def rubric_revision(self, name: str) -> str:
        """Changes with each change to the task's rubric."""
        return self._revision(self._rubric_subjects(name))

    def set_rubric(self, name: str, form: RubricForm) -> None:
        """Add, change and remove items, all or none. A change reaches each answer with it."""
        task, marking = self._state.task(name), self._state.marking
        if not kind_of(task).by_hand:
            raise GraderError(f"{name} is graded automatically, so it has no rubric.")
        replaces = form.counts_down is not None or any(item.number for item in form.items)
        if replaces and form.revision != (revision := self.rubric_revision(name)):
            way = "down from full marks" if marking.counts_down(name) else "up from 0"
            lines = [f"{item.points:+g}: {item.text}" for item in marking.rubric(name).values()]
            changer = self._changer(self._rubric_subjects(name))
            raise Conflict(changer, [f"It counts {way}.", *lines], {"revision": revision})
        changes: list[Change] = []
        if form.counts_down is not None:
            changes.append(RubricDirection(task=name, counts_down=form.counts_down))
        unused = marking.unused_number(name)
        for place, item in enumerate(form.items):
            changes.append(self._item(name, item, item.number or unused + place))
        if changes:
            counted_down = marking.counts_down(name)
            self._record(f"rubric of {name}", changes)
            self._protect_marks(name, counted_down)

    def group_comments(self, name: str, keys: Iterable[str]) -> list[GroupComment]:
        """The comment that each of these students has on the task, where there is one."""
        marking, latest = self._state.marking, self._state.latest
        return [*filter(None, (marking.group_comment(key, latest[key], name) for key in keys))]

    def group_revision(self, comments: Iterable[GroupComment]) -> str:
        """Changes when any of a group's `group_comments` does."""
        return self._revision(sorted({comment.subject for comment in comments}))

    def comment_on_group(self, name: str, form: CommentForm) -> str:
        """Write once for all who are wrong in the form's way. Returns the group's new revision."""
        state = self._state
        results = {
            key: state.latest[key].task(name) for key in state.order(True) if key in state.latest
        }
        keys = [
            key for key, result in results.items() if result and failure_key(result) == form.way
        ]
        if not keys or not form.way:
            raise GraderError("Nobody is in this group since the last regrade. Reload the page.")
        comments = self.group_comments(name, keys)
        if form.revision != (revision := self.group_revision(comments)):
            texts = [*dict.fromkeys(f"“{comment.text}”" for comment in comments if comment.text)]
            changer = self._changer(comment.subject for comment in comments)
            raise Conflict(changer, texts or ["It has no comment."], {"revision": revision})
        members = {key: basis_of(state.latest[key], name) for key in keys}
        comment = GroupComment(task=name, way=form.way, text=parse_text(form.text), members=members)
        self._record(f"comment on a group in {name}", [comment])
        return self.group_revision([comment])

    def undoable(self) -> MarkingStep | None:
        """The marker's own last step that still stands."""
        return self._state.marking.undoable(self._marker.name)

    def redoable(self) -> MarkingStep | None:
        """The step that the marker last undid, unless someone has changed the same thing since."""
        for step, revisions in self._marker.undone[-1:]:
            if revisions == self._revisions_of(step):
                return step
        return None

    def undo(self, id: int) -> MarkingStep:
        """Take back the step that the button named."""
        if (step := self.undoable()) is None or step.id != id:
            raise GraderError("That has been changed again since, so nothing was undone.")
        self._set_undone(step, True)
        self._marker.undone.append((step, self._revisions_of(step)))
        return step

    def redo(self, id: int) -> MarkingStep:
        """Let the step that the button named count again."""
        if (step := self.redoable()) is None or step.id != id:
            raise GraderError("That has been changed again since, so nothing was redone.")
        self._set_undone(step, False)
        self._marker.undone.pop()
        return step

    def _record(self, summary: str, changes: Sequence[Change]) -> None:
        self._state.record(summary, changes, self._marker.name)
        self._marker.undone.clear()

    def _set_undone(self, step: MarkingStep, undone: bool) -> None:
        name = step.changes[0].task
        counted_down = self._state.marking.counts_down(name)
        self._state.set_undone(step, undone)
        self._protect_marks(name, counted_down)

    def _protect_marks(self, name: str, counted_down: bool) -> None:
        """Refuse, and so roll back, a change that took an item or its direction from marks."""
        marking = self._state.marking
        users = [mark for mark in marking.judgements.values() if mark.task == name and mark.rubric]
        numbers = marking.rubric(name).keys()
        if orphans := sum(not numbers >= {*mark.rubric} for mark in users):
            raise GraderError(
                f"{orphans} marked with an item that would go: take it off them first."
            )
        following = sum(mark.counts_down is None for mark in users)
        if following and marking.counts_down(name) != counted_down:
            raise GraderError(
                f"{following} marked with this rubric would change if it counted the other way: "
                "take its items off them first."
            )

    def _item(self, name: str, form: ItemForm, number: int) -> RubricItem:
        most = self._state.task(name).points
        text, points = parse_text(form.text), parse_points(form.points, -most, most)
        if (text and points is None) or not (text or form.number):
            raise GraderError("A rubric item needs a text and its points, such as 1 or -0.5.")
        return RubricItem(task=name, number=number, text=text, points=points or 0)

    def _fitting_items(
        self, name: str, chosen: Sequence[int], points: float | None
    ) -> tuple[int, ...]:
        """The student reads the items, so full marks keep only credits, and a zero keeps none."""
        rubric, full = self._state.marking.rubric(name), self._state.task(name).points
        if not rubric.keys() >= {*chosen}:
            raise GraderError("The rubric has changed. Reload the page.")
        items = [item for item in rubric.values() if item.number in chosen]
        if points == full:
            items = [item for item in items if item.points > 0]
        elif points == 0:
            items = [item for item in items if item.points <= 0]
        return tuple(item.number for item in items)

    def _saved(self, name: str, key: str) -> Judgement:
        judgements = self._state.marking.judgements
        found = (judgements.get((member, name)) for member in [key, *self._state.team(key)])
        return next(filter(None, found), Judgement(task=name, student=key, max=0))

    def _mark_in_words(self, mark: Judgement) -> list[str]:
        marking = self._state.marking
        points, rubric = marking.points(mark), marking.rubric(mark.task)
        lines = ["No points." if points is None else f"Points: {points:g} of {mark.max:g}"]
        lines += [f"Item: {item.text}" for item in rubric.values() if item.number in mark.rubric]
        texts = {"Reason": mark.reason, "Comment": mark.comment}
        return lines + [f"{label}: “{text}”" for label, text in texts.items() if text]

    def _mark_subjects(self, name: str, key: str) -> list[Subject]:
        return [Judgement(task=name, student=one, max=0).subject for one in self._state.team(key)]

    def _rubric_subjects(self, name: str) -> list[Subject]:
        numbers = range(1, self._state.marking.unused_number(name))
        direction = RubricDirection(task=name, counts_down=False)
        return [direction.subject, *(RubricItem(task=name, number=n).subject for n in numbers)]

    def _revision(self, subjects: Iterable[Subject]) -> str:
        return ",".join(str(self._state.marking.revision(subject)) for subject in subjects)

    def _revisions_of(self, step: MarkingStep) -> list[int]:
        return [self._state.marking.revision(change.subject) for change in step.changes]

    def _changer(self, subjects: Iterable[Subject]) -> str:
        steps = filter(None, map(self._state.marking.last_change.get, subjects))
        last = max(steps, key=lambda step: step.id, default=None)
        return shown_name(last.marker) if last else ""
