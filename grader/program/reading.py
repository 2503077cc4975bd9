"""One submission's files, read into memory within its limits. Nothing is written to disk."""

import hashlib

from grader.model import Limits, Message, Unreadable, msg
from grader.program import archives, names, sources
from grader.program.records import Files, Submission, SubmittedFile

_DEEPEST = 3  # Archives inside archives.


def read(submission: Submission, limits: Limits) -> Files:
    budget = archives.Budget(limits.submission)
    wanted, faults = [], []
    for entry in submission.entries:
        if entry.refusal:
            raise Unreadable(entry.refusal)
        if not entry.path or entry.path.endswith("/"):
            continue
        if entry.link:
            faults.append(msg("`{name}` is a link, and links are not followed.", name=entry.path))
        else:
            budget.spend(entry.size, entry.path)
            wanted.append(entry)
    files: dict[str, SubmittedFile] = {}
    for entry in wanted:
        file = SubmittedFile(sources.fetch(entry), entry.modified)
        for path, inner in _opened(entry.path, file, budget, faults):
            files[names.unused(path, files, len(files))] = inner
    return Files(files, tuple(faults))


def fingerprint(files: Files) -> str:
    """Changes with anything that can change the program, and not with a new download's times."""
    digest = hashlib.sha256()
    for path, file in sorted(files.by_path.items()):
        digest.update(f"{path}\0{len(file.content)}\0".encode())
        digest.update(file.content)
    programs = sorted((f.modified, p) for p, f in files.by_path.items() if names.is_program(p))
    digest.update(repr(([path for _, path in programs], [*map(str, files.faults)])).encode())
    return digest.hexdigest()


def _opened(
    path: str, file: SubmittedFile, budget: archives.Budget, faults: list[Message], depth: int = 0
) -> list[tuple[str, SubmittedFile]]:
    """The file itself, or what is in it if it is an archive."""
    renamed_zip = names.is_program(path) and file.content.startswith(b"PK\3\4")
    if not (names.is_archive(path) or renamed_zip):
        return [(path, file)]
    if depth == _DEEPEST:
        raise Unreadable(msg("`{name}` lies inside too many other archives.", name=path))
    budget.left += len(file.content)  # The limit is on what is unpacked: count nothing twice.
    folder = path.removesuffix(names.base(path)) + names.stem(names.base(path)).strip(".") + "/"
    inside = []
    try:
        for entry, content in archives.members(path, file.content, budget):
            if entry.refusal:
                raise Unreadable(entry.refusal)
            if entry.path and not entry.path.endswith("/") and not names.is_clutter(entry.path):
                inner_path = names.safe_path(folder + entry.path)
                inner = SubmittedFile(content(), entry.modified)
                inside += _opened(inner_path, inner, budget, faults, depth + 1)
    except archives.DAMAGE:
        faults.append(archives.damaged(path))
        return []
    if renamed_zip or any(names.is_program(inner_path) for inner_path, _ in inside):
        return inside
    budget.spend(len(file.content), path, files=0)
    return [(path, file), *inside]  # Data, which the code may open either way.
