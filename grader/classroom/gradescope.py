"""Pack an assignment and the engine into Gradescope's autograder.zip."""

import math
import re
import sys
from importlib import metadata

from msgspec import Struct, json

from grader import intake
from grader.explain import environment
from grader.handout.archive import zipped
from grader.handout.wheel import engine_wheel
from grader.kinds import kind_of
from grader.lms.matching import Account, plain_number
from grader.model import MIB, Course, Limits, write_whole
from grader.pages.feedback import Pages
from grader.suite import Build
from grader.suite.sources import File, Sources

_CONTAINER = 768 * MIB
_OURS = 320 * MIB  # Of the container's memory, for the judge and the warm server.
_OVERHEAD = 180  # Seconds for everything but the student's code, on half a CPU.
# Their versions can change cases and answers, and students use them unasked.
_LIBRARIES = ("numpy", "scipy", "pandas", "matplotlib", "sklearn", "seaborn", "sympy", "ipywidgets")


class Config(Struct):
    id: str
    lang: str | None
    memory: int  # For student code: past the container's, the kernel would pick whom to kill.


def export_autograder(
    course: Course, built: Build, lang: str | None, account: Account
) -> list[str]:
    """Returns the steps by which to upload it."""
    sources, assignment = built.sources, built.suite.assignment
    outline, limits, id = assignment.outline, assignment.limits, assignment.outline.id
    account.notes += built.warnings
    lang = lang or intake.read_settings(course).lang
    language = Pages.of(course, outline, lang).language
    memory = _CONTAINER - _OURS if limits.memory == Limits().memory else limits.memory
    needed = limits.submission_cpu * limits.wall_factor + _OVERHEAD
    minutes = next((minutes for minutes in (10, 20) if needed <= minutes * 60), 40)

    files = dict([engine_wheel()]) | _course_files(course, id, sources)
    files["config.json"] = json.encode(Config(id, lang, memory))
    files["requirements.txt"] = _requirements(sources).encode()
    templates = environment(course.templates, language)
    values = {"python": "{}.{}".format(*sys.version_info), "seconds": minutes * 60 - 30}
    for name in ("setup.sh", "run_autograder"):
        files[name] = templates.get_template(f"gradescope/{name}").render(values).encode() + b"\n"
    path = course.results(id) / "gradescope" / "autograder.zip"
    write_whole(path, zipped(files))

    if intake.read_policy(course, id).rules.due:
        account.notes.append(
            "The autograder applies no late penalty. For that, grade Gradescope's export here."
        )
    if assignment.personal:
        account.notes.append("Tell students to use their Gradescope email as STUDENT_ID.")
    written = [task for task in outline.tasks if kind_of(task).by_hand]
    points = outline.points - sum(task.points for task in written)
    steps = [f"Create a Programming Assignment with {plain_number(points)} autograder points."]
    if written:
        questions = ", ".join(f"{task.name} ({plain_number(task.points)})" for task in written)
        steps.append(f"Enable manual grading, and add these questions: {questions}.")
    if minutes > 10 or memory + _OURS > _CONTAINER:
        steps.append(
            f"In its settings, allow {minutes} minutes and {math.ceil((memory + _OURS) / MIB)} MB."
        )
    return [
        *steps,
        f"Upload {path} as its autograder. It holds the solutions: give it to no student.",
        f"Test the autograder with {sources.solution.name}.",
    ]


def _code(sources: Sources) -> list[File]:
    files = (sources.spec, sources.solution, sources.hidden, *sources.accepted)
    return [file for file in files if file.text]


def _course_files(course: Course, id: str, sources: Sources) -> dict[str, bytes]:
    homes = (course.root, course.public(id), course.secret(id))
    paths = [course.root / file.name for file in _code(sources)]
    paths += [path for home in homes for path in home.glob("locale/*.po")]
    files = {path.relative_to(course.root).as_posix(): path.read_bytes() for path in paths}
    files |= {f"assignments/{id}/data/{name}": data for name, data in sources.data.items()}
    files[f"solutions/{id}/seed.txt"] = sources.seed.encode()
    return {f"course/{name}": content for name, content in files.items()}


def _requirements(sources: Sources) -> str:
    """The libraries that are installed here and may be used there, at the same versions."""
    code = "\n".join(file.text for file in _code(sources))
    imported = re.findall(r"^\s*(?:import|from)\s+(\w+)", code, re.MULTILINE)
    owners = metadata.packages_distributions()
    names = {
        name for module in {*_LIBRARIES, *imported} - {"grader"} for name in owners.get(module, ())
    }
    return "".join(
        f"{name}=={metadata.version(name).partition('+')[0]}\n" for name in sorted(names)
    )
