"""The Jinja environment of every page: built-in templates, a course's overrides, and filters."""

from __future__ import annotations

import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from msgspec import structs

from grader.explain.bounds import clip, printable
from grader.i18n import Language
from grader.model import GraderError, Message, msg

if TYPE_CHECKING:
    from jinja2 import Environment

LONGEST_VALUE = 600


def builtin_templates() -> Path:
    package = Path(__file__).resolve().parent.parent
    installed = package / "templates"
    return installed if installed.is_dir() else package.parent / "templates"


def environment(templates: Path | None, language: Language, *, typeset: bool = True) -> Environment:
    """A name is looked for in `templates` first; `builtin/NAME` is always ours.

    Without `typeset`, texts get no Markdown but backticks, and no library is needed for them.
    """
    import jinja2

    from grader.explain import evidence, highlight, summary

    ours = jinja2.FileSystemLoader(builtin_templates())
    theirs = [jinja2.FileSystemLoader(templates, encoding="utf-8-sig")] if templates else []
    env = jinja2.Environment(
        loader=jinja2.ChoiceLoader([*theirs, ours, jinja2.PrefixLoader({"builtin": ours})]),
        autoescape=jinja2.select_autoescape((), ("md", "txt", "py"), default=True),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    prose = "grader.explain.prose" if typeset else "grader.explain.backticks"
    markdown, inline = _lazy(prose, "markdown"), _lazy(prose, "inline")
    sentence, sentence_with_gaps = _lazy(prose, "sentence"), _lazy(prose, "sentence_with_gaps")

    def say(message: Message) -> Any:
        if message.values:
            html = sentence_with_gaps(language.template(message.text)).format_map(_values(message))
        else:
            html = sentence(clip(language.text(message.text), 4 * LONGEST_VALUE))
        for place in reversed(message.places()):
            html = say(place) + ": " + html
        return html

    @jinja2.pass_eval_context
    def gettext(context: Any, text: str, /, **values: object) -> Any:
        message = msg(text, **values)
        return say(message) if context.autoescape else language(message)

    env.globals.update(
        _=gettext,
        language=language,
        where=summary.where,
        evidence=evidence.evidence,
        listing=evidence.listing,
    )
    env.filters.update(
        markdown=markdown,
        inline=inline,
        code=highlight.code if typeset else highlight.plain_code,
        terminal=highlight.terminal if typeset else highlight.plain_code,
        say=say,
        text=language.text,
        number=language.number,
        clip=lambda text, most=LONGEST_VALUE: printable(clip(text, most)),
    )
    return env


def plain(message: Message, language: Language) -> str:
    """A message for a terminal or a comment, with the student's part of it made harmless."""
    return printable(language(structs.replace(message, values=_values(message))))


@contextmanager
def blaming(templates: Path | None) -> Iterator[None]:
    """Turn an error in one of the course's templates into a message with its file and line."""
    try:
        yield
    except Exception as error:
        if templates is None or templates.resolve() == builtin_templates():
            raise
        frames = [
            frame
            for frame in traceback.extract_tb(error.__traceback__)
            if Path(frame.filename).is_relative_to(templates)
        ]
        if isinstance(error, UnicodeDecodeError):
            raise GraderError(f"A template in {templates} is not saved as UTF-8.") from None
        if not frames:
            raise
        cause = (
            'it includes or extends itself. Ours is "builtin/" and the same name'
            if isinstance(error, RecursionError)
            else f"{type(error).__name__}: {str(error).rstrip('.')}"
        )
        raise GraderError(
            f"The template {frames[-1].filename} fails at line {frames[-1].lineno}: {cause}. "
            "Correct it, or remove it to use the built-in one."
        ) from None


def _values(message: Message) -> dict[str, str]:
    return {name: printable(clip(value, LONGEST_VALUE)) for name, value in message.values.items()}


def _lazy(module: str, name: str) -> Callable[..., Any]:
    """A filter that imports the Markdown libraries on first use: many templates need none."""
    return lambda *args, **options: getattr(import_module(module), name)(*args, **options)
