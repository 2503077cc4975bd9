"""Find the modules and packages that code imports from its own folder."""

import re
from collections.abc import Callable, Iterable, Iterator

# Not a parser, so that it reads through magics and a starter's unfinished lines.
_IMPORT = re.compile(
    r"(?:^|[;:])[ \t]*(?:from +(?P<package>[\w.]+) +)?import +(?P<names>\([^)]*|[^\n#;]+)"
    r"|^[ \t]*%run +(?:-\w +)*(?:\./)?(?P<script>[\w/]+)",
    re.MULTILINE,
)


def imported_by(sources: Iterable[str], read: Callable[[str], str | None]) -> dict[str, str]:
    """The text of each module that `sources` import, directly or not, by its path.

    `read` gives a file's text, or None if the folder has no such file.

    >>> imported_by(["from lib import la"], {"lib/la.py": "", "other.py": ""}.get)
    {'lib/la.py': ''}
    """
    found: dict[str, str] = {}
    waiting = [("", source) for source in sources]
    while waiting:
        for path in _candidates(*waiting.pop()):
            if path not in found and (text := read(path)) is not None:
                found[path] = text
                waiting.append((path, text))
    return dict(sorted(found.items()))


def _candidates(importer: str, source: str) -> Iterator[str]:
    for match in _IMPORT.finditer(source):
        package = match["package"] or ""
        dots = len(package) - len(package.lstrip("."))
        base = [*(importer.split("/")[:-dots] if dots else ()), *re.findall(r"\w+", package)]
        names = re.findall(r"(?:^|[,(])\s*([\w./]+)", match["names"] or match["script"])
        for parts in (base + re.findall(r"\w+", name) for name in names or [""]):
            for stem in ("/".join(parts[:count]) for count in range(1, len(parts) + 1)):
                yield from (f"{stem}/__init__.py", f"{stem}.py")
