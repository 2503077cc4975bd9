"""Pack an assignment and the engine into autograder.zip, for an LMS that runs it."""

import re
import sys
from importlib import metadata

from msgspec import Struct, json

from grader import intake
from grader.classroom.language import handout_language
from grader.explain import environment
from grader.handout.archive import zipped
from grader.handout.wheel import engine_wheel
from grader.lms.base import Lms
from grader.lms.matching import Notices
from grader.model import MIB, Course, Limits, write_whole
from grader.pages.feedback import Pages
from grader.suite import Build
from grader.suite.files import SourceFile
from grader.suite.sources import Sources

_OURS = 320 * MIB  # Of the container's memory, for the judge and the warm server.
_OVERHEAD = 180  # Seconds for everything but the student's code, on half a CPU.
# Their versions can change cases and answers, and students use them unasked.
_LIBRARIES = ("numpy", "scipy", "pandas", "matplotlib", "sklearn", "seaborn", "sympy", "ipywidgets")


class AutograderConfig(Struct):
    """What the export tells the autograder."""

    lms: str
    id: str
    lang: str | None
    memory: int  # For student code: past the container's, the kernel would pick whom to kill.


def export_autograder(
    course: Course, built: Build, lms: Lms, lang: str | None, notices: Notices
) -> list[str]:
    """Returns the steps by which to upload it."""
    host = lms.host()
    assert host
    sources, assignment = built.sources, built.suite.assignment
    outline, limits, id = assignment.outline, assignment.limits, assignment.outline.id
    notices.notes += built.warnings
    lang = lang or intake.read_settings(course).lang or handout_language(course, id)
    language = Pages.of(course, outline, lang).language
    memory = host.memory - _OURS if limits.memory == Limits().memory else limits.memory
    needed = limits.submission_cpu * limits.wall_factor + _OVERHEAD
    minutes = next(
        (minutes for minutes in host.timeouts if needed <= minutes * 60), host.timeouts[-1]
    )

    files = dict([engine_wheel()]) | _course_files(course, id, sources)
    files["config.json"] = json.encode(AutograderConfig(lms.name, id, lang, memory))
    files["requirements.txt"] = _requirements(sources).encode()
    templates = environment(course.templates, language)
    values = {"python": "{}.{}".format(*sys.version_info), "seconds": minutes * 60 - 30}
    for name in host.scripts:
        files[name] = templates.get_template(f"{lms.name}/{name}").render(values).encode() + b"\n"
    path = course.results(id) / lms.name / "autograder.zip"
    write_whole(path, zipped(files))

    if intake.read_policy(course, id).rules.due:
        notices.notes.append(
            f"The autograder applies no late penalty. For that, grade {lms.title}'s export here."
        )
    if assignment.personal:
        notices.notes.append(f"Tell students to use their {lms.title} email as STUDENT_ID.")
    return [
        *host.steps(outline, minutes, memory + _OURS),
        f"Upload {path} as its autograder. It holds the solutions: give it to no student.",
        f"Test the autograder with {sources.solution.name}.",
    ]


def _code(sources: Sources) -> list[SourceFile]:
    return [file for file in sources.code if file.text or file is not sources.hidden]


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
