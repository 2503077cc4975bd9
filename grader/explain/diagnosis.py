"""Choose what to say of a failed task: one main finding, and each other cause once."""

from dataclasses import dataclass

from grader.model import GroupResult, Message, Place, Shown, TaskResult, Verdict, msg

SENTENCES = {
    Verdict.PASSED: msg("Correct."),
    Verdict.UNMARKED: msg("This answer is waiting to be marked."),
    Verdict.MISSING: msg("No answer with this name was found. Check how the name is spelt."),
    Verdict.BLANK: msg("This was left blank."),
    Verdict.RAISED: msg("Your code raised an error."),
    Verdict.CRASHED: msg("Your code ended Python itself before it gave an answer."),
    Verdict.LIMIT: msg("Your code went over a limit on time or memory."),
    Verdict.FORBIDDEN: msg("Your code calls a function that this task does not allow."),
    Verdict.NOTHING: msg("The answer is `None`. Is a `return` missing?"),
    Verdict.TYPE: msg("The answer is not the kind of value that the task asks for."),
    Verdict.SHAPE: msg("The answer has the wrong shape."),
    Verdict.TRANSPOSED: msg("The answer is the transpose of the right one."),
    Verdict.LABELS: msg("The answer's labels are not those that the task asks for."),
    Verdict.NAN: msg("The answer holds NaN or infinity. Look for a division by zero."),
    Verdict.SIGN: msg("The answer has the wrong sign."),
    Verdict.FACTOR: msg("The answer is off by a constant factor."),
    Verdict.REORDERED: msg("The right values are there, in the wrong order."),
    Verdict.SWAPPED: msg("The two parts of the answer are swapped."),
    Verdict.ROUNDED: msg("The answer was rounded. Keep all its digits."),
    Verdict.TRUNCATED: msg("The answer was cut to whole numbers. Look for an array of integers."),
    Verdict.IMPRECISE: msg("The answer is near, but your method loses too many digits."),
    Verdict.SOME_ENTRIES: msg("Some entries of the answer are right and others are not."),
    Verdict.PROPERTY: msg("The answer lacks a property that the task asks for."),
    Verdict.WRONG: msg("The answer is not the expected one."),
}
_NEVER_RAN = (Verdict.MISSING, Verdict.BLANK)


@dataclass(frozen=True)
class Finding:
    message: Message
    detail: Message | None = None  # What was seen, when `message` says why.
    case: Shown | None = None
    place: Place | None = None
    hinted: bool = False

    @property
    def topic(self) -> tuple[str, str | None]:
        """Equal for findings that differ only in their numbers."""
        return self.message.text, self.message.values.get("exception")


@dataclass(frozen=True)
class Diagnosis:
    main: Finding
    others: dict[str, Finding]  # By group: only where the cause has not been given already.


def headline(task: TaskResult) -> Message:
    """The one thing to say of a failed task."""
    return diagnose(task).main.message


def diagnose(task: TaskResult) -> Diagnosis:
    """Prefer the root cause, then the author's hint, then what a public case showed."""
    by_group = {g.name: _of_group(g) for g in task.groups if g.verdict is not Verdict.PASSED}
    public = [case for case in (*task.examples, task.answer) if case is not None]
    # Examples come first: their numbers were chosen to be worked by hand.
    findings = [_of_case(case) for case in public if case.verdict is not Verdict.PASSED]
    findings += by_group.values()
    main = min(
        findings,
        key=lambda finding: (not finding.hinted, finding.case is None),
        default=Finding(SENTENCES[task.verdict]),
    )
    said = {main.topic, *(f.topic for f in findings if f.message == main.detail)}
    lost = set()
    if task.cause:
        main, said = Finding(task.cause.message, place=task.cause.place), set()
        lost = {g.name for g in task.groups if g.verdict in (*_NEVER_RAN, Verdict.RAISED)}
    others = {}
    for name, finding in by_group.items():
        if finding.topic not in said and name not in lost and task.answer is None:
            said.add(finding.topic)
            others[name] = finding
    return Diagnosis(main, others)


def _of_case(case: Shown, hint: str = "", reason: Message | None = None) -> Finding:
    seen = case.message or reason or SENTENCES[case.verdict]
    # For these, no input would show the student more than the message does.
    shown = None if case.verdict in (*_NEVER_RAN, Verdict.FORBIDDEN) else case
    if hint := case.hint or hint:
        vague = case.verdict is Verdict.WRONG and not (seen.values or seen.places())
        return Finding(Message(hint), None if vague else seen, shown, case.place, hinted=True)
    return Finding(seen, None, shown, case.place)


def _of_group(group: GroupResult) -> Finding:
    if group.practice and group.practice.verdict is not Verdict.PASSED:
        return _of_case(group.practice, group.hint, group.reason)
    seen = group.reason or SENTENCES[group.verdict]
    if group.exception and not group.reason:
        seen = msg("Your code raised `{exception}`.", exception=group.exception)
    return Finding(Message(group.hint), seen, hinted=True) if group.hint else Finding(seen)
