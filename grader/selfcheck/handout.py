"""The `selfcheck/` folder of a handout: where it is, and what it says of the assignment."""

from __future__ import annotations

import functools
import hashlib
import os
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import msgspec

from grader.i18n import Language
from grader.model import GraderError, Message, Note, Outline, Suite, msg

FOLDER = "selfcheck"
ABOUT = "about.json"
SUITE = "examples.bin"
LANGUAGE = "language.json"
INSTALL = "python -m pip install -r requirements.txt"
_SKIMMED = 1 << 24


class About(msgspec.Struct, frozen=True, kw_only=True):
    """Plain JSON, so that a handout is chosen, and misuse explained, before numpy is imported."""

    id: str
    lang: str
    tasks: tuple[str, ...]
    data: dict[str, str]  # Each file's digest, by its path in the handout.
    suite: str  # The digest of SUITE.


@dataclass(frozen=True, eq=False)
class Handout:
    """One assignment's handout, unpacked on a student's computer."""

    home: Path  # `selfcheck/<id>`.
    about: About

    @property
    def root(self) -> Path:
        """The handout's folder."""
        return self.home.parents[1]

    @functools.cached_property
    def language(self) -> Language:
        try:
            return Language.from_compiled((self.home / LANGUAGE).read_bytes())
        except (OSError, ValueError):
            raise _damaged(self.root, LANGUAGE) from None

    @functools.cached_property
    def suite(self) -> Suite:
        """The examples, without the data files."""
        from grader.selfcheck.public import unpack

        try:
            packed = (self.home / SUITE).read_bytes()
            if digest(packed) == self.about.suite:
                return unpack(self.about.id, packed, self.root)
        except (OSError, ValueError, TypeError, GraderError) as error:
            raise _damaged(self.root, str(error)) from None
        raise _damaged(self.root, SUITE)

    @property
    def outline(self) -> Outline:
        return self.suite.assignment.outline

    def data(self) -> tuple[dict[str, bytes], list[Note]]:
        """The data files as they are now, with a note for each that grading will see otherwise."""
        files, notes = {}, []
        for name, original in self.about.data.items():
            try:
                # The name's bytes are UTF-8 on disk, whatever the locale takes them for.
                files[name] = (self.root / os.fsdecode(name.encode())).read_bytes()
            except FileNotFoundError:
                raise _damaged(self.root, name) from None
            if digest(files[name]) != original:
                message = msg(
                    "`{name}` has been changed. Grading uses the original, from the handout's zip.",
                    name=name,
                )
                notes.append(Note(message=message))
        return files, notes

    def require_tasks(self, names: Iterable[str]) -> None:
        import difflib

        tasks = self.about.tasks
        for name in (name for name in names if name not in tasks):
            if near := difflib.get_close_matches(name, tasks, 1):
                raise GraderError(
                    msg(
                        "There is no task `{name}`. Did you mean `{near}`?", name=name, near=near[0]
                    )
                )
            listed = ", ".join(tasks)
            raise GraderError(
                msg("There is no task `{name}`. The tasks are: {tasks}.", name=name, tasks=listed)
            )


def home(id: str) -> str:
    """Each assignment has its own folder, so handouts can be unpacked side by side."""
    return f"{FOLDER}/{id}"


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def handout_at(about: Path) -> Handout:
    return _handout(about.parent, about.read_bytes())


def handouts_in(folders: Iterable[Path]) -> list[Handout]:
    return [
        handout_at(path)
        for root in dict.fromkeys(folder.resolve() for folder in folders)
        for path in sorted(root.glob(f"{home('*')}/{ABOUT}"))
    ]


def find(folders: Iterable[Path], clues: Iterable[str]) -> Handout:
    """The handout in `folders` that the student's code, `clues`, is for.

    A starter notebook's first cell names its handout. Failing that, the one with most of its tasks
    named wins; of equals, the first found.
    """
    handouts = handouts_in(folders)
    if not handouts:
        raise GraderError(
            msg(
                "No handout was found: there is no `{folder}` folder here or beside your file. "
                "Unpack the whole handout and work in its folder.",
                folder=FOLDER,
            )
        )
    if len(handouts) == 1:
        return handouts[0]
    code = "\n".join(clues)
    words = set(re.findall(r"\w+", code))

    def fit(handout: Handout) -> tuple[bool, int]:
        named = re.search(rf'{re.escape(home(handout.about.id))}\\?"', code)
        return bool(named), len(words.intersection(handout.about.tasks))

    return max(handouts, key=fit)


def handout_for(path: Path | None) -> Handout:
    """The handout that a student's file belongs to: beside it, or in the current folder."""
    return find([path.parent, Path()] if path else [Path()], map(skim, [path]))


def skim(path: Path | None) -> str:
    """A file's start, unparsed: enough to guess at the names that it uses."""
    if path is None or not os.path.isfile(path):
        return ""
    with path.open(encoding="utf-8", errors="replace") as file:
        return file.read(_SKIMMED)


def say(message: Message, handout: Handout | None) -> str:
    """In the handout's language or, with no handout to tell, in the system's."""
    if handout:
        with suppress(GraderError):
            return handout.language(message)
    return Language.of_system()(message)


@functools.lru_cache(maxsize=16)
def _handout(folder: Path, about: bytes) -> Handout:
    """The same object while the handout is unchanged, so that its suite is loaded once."""
    try:
        return Handout(folder, msgspec.json.decode(about, type=About))
    except msgspec.MsgspecError:
        raise _damaged(folder.parents[1], ABOUT) from None


def _damaged(root: Path, part: str) -> GraderError:
    message = msg(
        "The handout in {folder} is incomplete, damaged or made for another version ({part}). "
        "Unpack it again in a new folder, run `{command}` there, and copy your work over.",
        folder=root,
        part=part,
        command=INSTALL,
    )
    return GraderError(message)
