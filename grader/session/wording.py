"""Put a worker's bare facts into words for the student."""

import unicodedata

from grader.model import Limits, Message, Place, msg
from grader.worker.protocol import Fault, Limit, Notice, Spot


def place(spot: Spot | None) -> Place | None:
    if spot is None:
        return None
    return Place(cell=spot.cell, line=spot.line, code=spot.code, file=spot.file, column=spot.column)


def limit_hit(limit: Limit | None, limits: Limits, cpu: float) -> Message:
    """Name the limit with its value. `cpu` is the statement's or the call's."""
    match limit:
        case "cpu":
            return msg("It was stopped at the limit of {seconds} s of CPU time.", seconds=_n(cpu))
        case "wall":
            seconds = _n(cpu * limits.wall_factor)
            return msg("It was stopped at the limit of {seconds} s of waiting.", seconds=seconds)
        case "total":
            return msg(
                "The whole submission reached its limit of {seconds} s of CPU time "
                "({wall} s on the clock).",
                seconds=_n(limits.submission_cpu),
                wall=_n(limits.submission_cpu * limits.wall_factor),
            )
        case "memory":
            return msg("It passed the memory limit of {size}.", size=_size(limits.memory))
        case "scratch":
            return msg("It passed the limit of {size} for files.", size=_size(limits.scratch))
        case "processes":
            return msg("It passed the limit of {count} processes.", count=limits.processes)
        case "recursion":
            return msg("It passed Python's recursion limit (1000 nested calls, unless changed).")
        case "value":
            return msg("The answer passed the size limit of {size}.", size=_size(limits.value))
    return msg("It crashed Python, or ended the process.")


def failure(fault: Fault, limits: Limits, cpu: float) -> Message:
    if fault.limit:
        return limit_hit(fault.limit, limits, cpu)
    if fault.exception in ("SyntaxError", "IndentationError", "TabError"):
        if len(fault.name) == 1:
            return msg(
                "Syntax error: Python does not accept the character `{character}` ({name}), "
                "which usually comes from pasting. Type it again.",
                character=fault.name,
                name=f"U+{ord(fault.name):04X} {unicodedata.name(fault.name, '')}".strip(),
            )
        return msg("Syntax error: {text}", text=fault.text)
    if fault.exception == "EOFError" and "reading a line" in fault.text:  # Not of an empty file.
        return msg("It waits for typed input, and nobody types during grading.")
    if fault.exception == "SystemExit":
        return msg("It tries to end the program.")
    if fault.text:
        return msg("It raised `{exception}`: {text}", exception=fault.exception, text=fault.text)
    return msg("It raised `{exception}`.", exception=fault.exception)


def notice(event: Notice) -> Message:
    if event.kind == "install":
        return msg("This line was not run: nothing can be installed during grading.")
    return msg(
        "`{path}` exists only for you, so the assignment's file of that name was read instead.",
        path=event.detail,
    )


def _n(seconds: float) -> str:
    return f"{seconds:.3g}"


def _size(size: int) -> str:
    return f"{size >> 30} GiB" if size and not size % (1 << 30) else f"{size / (1 << 20):g} MiB"
