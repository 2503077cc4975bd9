"""Say what went wrong in a task as plain text, for a terminal or a comment."""

from textwrap import indent

from grader.explain.bounds import clip, printable
from grader.explain.diagnosis import SENTENCES, Finding
from grader.explain.evidence import evidence
from grader.explain.panels import Pair, Panel
from grader.explain.summary import Standing, where
from grader.explain.templating import plain
from grader.i18n import Language
from grader.model import Message, Note, Place, TaskOutline, Verdict, msg

MOST_NOTES = 12


def standing_text(task: Standing, language: Language) -> str:
    """The finding with its case, the points by group, and the notes."""
    result, lines = task.result, []
    if task.diagnosis:
        lines += finding_lines(task.outline, task.diagnosis.main, language)
        for group in result.groups if result.answer is None else ():
            sign = "+" if group.verdict is Verdict.PASSED else "-"
            points = f"{language.number(group.points)}/{language.number(group.max)}"
            lines.append(f"{sign} {points}  {language.text(group.description) or group.name}")
            if other := task.diagnosis.others.get(group.name):
                lines.append(indent(plain(other.message, language), "    "))
    elif result.verdict in (Verdict.PASSED, Verdict.UNMARKED):
        lines.append(language(SENTENCES[result.verdict]))
    return "\n".join(lines + note_lines(result.notes, language))


def finding_lines(task: TaskOutline, finding: Finding, language: Language) -> list[str]:
    lines = [plain(message, language) for message in (finding.message, finding.detail) if message]
    if finding.place:
        lines += _place_lines(finding.place, language)
    if finding.case is None:
        return lines
    shown = evidence(task, finding.case)

    def section(title: Message, body: str) -> list[str]:
        return [f"{language(title)}:", indent(body, "    ")] if body else []

    lines += section(msg("Run this to see it for yourself"), shown.code)
    inputs = "\n".join(f"{name} = {value}" for name, value in shown.inputs.items())
    lines += section(msg("The input is too large to print in full"), inputs)
    lines += section(msg("What the test did, in brief"), printable(shown.sketch))
    for pair in shown.pairs:
        lines += _pair_lines(pair, shown.expected_title, language)
    if any(pair.marked for pair in shown.pairs):
        lines.append(language(msg("Entries marked * are wrong.")))
    return lines + section(msg("Your code printed"), printable(clip(shown.output.rstrip(), 600)))


def note_lines(notes: tuple[Note, ...], language: Language) -> list[str]:
    lines = []
    for note in notes[:MOST_NOTES]:
        lines.append(f"{language(msg('Note'))}: {plain(note.message, language)}")
        lines += _place_lines(note.place, language) if note.place else []
    if len(notes) > MOST_NOTES:
        lines.append(language(msg("Notes not shown: {count}.", count=len(notes) - MOST_NOTES)))
    return lines


def _place_lines(place: Place, language: Language) -> list[str]:
    start = f"    {plain(where(place), language)}"
    if not place.code.strip():
        return [start]
    code = printable(clip(place.code.strip(), 200))
    lines = [f"{start}: {code}"]
    column = (place.column or 0) - (len(place.code) - len(place.code.lstrip()))
    if 0 < column <= min(len(code) + 1, 120):
        lines.append(" " * (len(start) + 1 + column) + "^")
    return lines


def _pair_lines(pair: Pair, heading: Message, language: Language) -> list[str]:
    label = f" ({plain(pair.label, language)})" if pair.label else ""
    expected, got = (language(title) + label for title in (heading, msg("Your answer")))
    if heat := pair.heat:
        count = msg("Wrong entries: {wrong} of {size}.", wrong=heat.wrong, size=heat.size)
        return [language(count), indent(_table([("", expected, got), *heat.worst]), "    ")]
    lines = []
    for title, panel in ((expected, pair.expected), (got, pair.got)):
        if panel and panel.rows:
            shape = language(msg("shape {shape}", shape=panel.shape))
            lines += [f"{title}, {shape}:", indent(_grid(panel), "    ")]
        elif panel:
            lines.append(f"{title}: {panel.text}")
    return lines


def _grid(panel: Panel) -> str:
    rows = [tuple(text + ("*" if wrong else " ") for text, wrong in row) for row in panel.rows]
    if panel.row_labels:
        rows = [(label, *row) for label, row in zip(panel.row_labels, rows, strict=True)]
    if panel.column_labels:
        rows.insert(0, ("", *(f"{label} " for label in panel.column_labels)))
    return _table(rows) + ("\n..." if panel.cut else "")


def _table(rows: list[tuple[str, ...]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.rjust, row, widths)).rstrip() for row in rows)
