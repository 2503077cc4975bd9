"""Download an assignment's submissions into a folder that `grader grade` reads."""

import hashlib
import os
import re
import shutil
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

from msgspec import DecodeError, Struct, json

from grader.lms.base import Lms
from grader.lms.remote import HandIn, Progress, Remote, RemoteFile
from grader.lms.web import Refused
from grader.model import MIB, GraderError, inert, write_whole
from grader.model.course import NOT_DOWNLOADED, PULLED
from grader.model.files import csv_text

_HEADER = "student,name,id number,login,email,group,submitted_at,due,lms"
_UNSAFE = re.compile(r'[\x00-\x1f<>:"|?*]|[. ]$|^(?=(con|prn|aux|nul|com\d|lpt\d)(\.|$))', re.I)
_DEPTH = 8


class _State(Struct):
    url: str
    versions: dict[str, str] = {}  # By key: a digest of the LMS's list of their files.


@dataclass(frozen=True)
class Pulled:
    """What a pull has to tell the instructor."""

    students: int
    submissions: int
    downloaded: int
    drafts: list[str]
    failures: list[str]


def pull_into(
    folder: Path,
    lms: Lms,
    remote: Remote,
    limit: int,
    known: Collection[str],
    progress: Progress,
) -> Pulled:
    """Only what changed is fetched, and the folder changes only once all of it has arrived.

    A student keeps the key that an earlier pull gave them or, failing that, a `known` one.
    """
    state = _read_state(folder, remote.url)
    users, work = remote.users(), remote.work()
    deadlines = remote.own_deadlines()
    write_whole(folder / PULLED, json.encode(state))
    incoming = folder / ".incoming"
    rows, drafts, failures = [], [], []
    versions: dict[str, str] = {}
    arrived: dict[str, Path] = {}
    for done, user in enumerate(users):
        progress(done, len(users))
        key = min(user.keys, key=lambda key: (key not in state.versions, key not in known))
        handed_in = work.get(user.id)
        moments = (handed_in.submitted_at if handed_in else None, deadlines.get(user.id))
        times = [moment.isoformat() if moment else "" for moment in moments]
        texts = (user.name, *user.ids, user.group)
        rows.append((key, *map(inert, texts), *times, lms.name))
        versions[key] = version = _version(handed_in) if handed_in else ""
        if handed_in is None:
            continue
        if handed_in.draft:
            drafts.append(f"{user.name} ({key})")
        if state.versions.get(key) == version and (folder / key).is_dir():
            continue
        arrived[key] = incoming / f"{key}-{version}"
        try:
            if not arrived[key].exists():
                _fetch(remote, handed_in.files, incoming / "partial", limit).rename(arrived[key])
        except Refused as error:
            # They did hand something in: with this note they are unreadable, never missing.
            failures.append(f"{user.name} ({key}): {error}")
            versions[key], arrived[key] = "failed", incoming / f"{key}-failed"
            write_whole(arrived[key] / NOT_DOWNLOADED, f"{error}\n")

    withdrawn = [key for key in state.versions if not versions.get(key)]
    for key in (*withdrawn, *arrived):
        if (folder / key).exists():
            shutil.rmtree(folder / key)
    for key, path in arrived.items():
        path.rename(folder / key)
    write_whole(folder / "roster.csv", csv_text([_HEADER.split(","), *rows]))
    write_whole(folder / PULLED, json.encode(_State(remote.url, versions)))
    shutil.rmtree(incoming, ignore_errors=True)
    submissions = sum(map(bool, versions.values()))
    return Pulled(len(users), submissions, len(arrived) - len(failures), drafts, failures)


def safe_paths(names: Sequence[str]) -> list[str]:
    """Relative paths that stay inside a folder and clash with no other, on any system."""
    split = [
        [_safe_part(part) for part in re.split(r"[/\\]", name) if part.strip(". ")][-_DEPTH:]
        or ["file"]
        for name in names
    ]
    taken = {"/".join(parts[:n]).casefold() for parts in split for n in range(1, len(parts))}
    paths = []
    for *folders, name in split:
        stem, suffix = os.path.splitext(name)
        copy = 1
        while (path := "/".join([*folders, name])).casefold() in taken:
            copy += 1
            name = f"{stem} ({copy}){suffix}"
        taken.add(path.casefold())
        paths.append(path)
    return paths


def _safe_part(part: str) -> str:
    stem, suffix = os.path.splitext(part)
    return _UNSAFE.sub(
        "_", stem.encode(errors="replace")[:120].decode(errors="ignore") + suffix[:16]
    )


def _version(work: HandIn) -> str:
    files = [(f.path, f.url.partition("?")[0], f.size, f.modified, f.text) for f in work.files]
    return hashlib.sha256(repr((files, work.submitted_at)).encode()).hexdigest()[:16]


def _fetch(remote: Remote, files: Sequence[RemoteFile], into: Path, limit: int) -> Path:
    if sum(file.size for file in files) > limit:
        raise Refused(f"The submission is over the limit of {limit / MIB:.3g} MiB.")
    shutil.rmtree(into, ignore_errors=True)
    for file, path in zip(files, safe_paths([file.path for file in files]), strict=True):
        write_whole(into / path, file.text or remote.download(file, limit))
        if file.modified:  # Among equal candidates, the newest file is the one graded.
            os.utime(into / path, (file.modified, file.modified))
    return into


def _read_state(folder: Path, url: str) -> _State:
    if not folder.exists() or not any(folder.iterdir()):
        return _State(url)
    try:
        state = json.decode((folder / PULLED).read_bytes(), type=_State)
    except (FileNotFoundError, DecodeError):
        raise GraderError(f"{folder} holds other files. Pull into a new folder.") from None
    if state.url != url or not all(key.isalnum() for key in state.versions):
        raise GraderError(f"{folder} was pulled from {state.url}. Pull into a new folder.")
    return state
