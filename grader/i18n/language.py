"""Find and read catalogues, and translate with them. A bad translation is passed over."""

from __future__ import annotations

import codecs
import os
import re
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from string import Formatter
from typing import TYPE_CHECKING

import msgspec

from grader.model import GraderError, Message
from grader.model.files import decimals

if TYPE_CHECKING:
    from babel.messages import Catalog

PACKAGE = Path(__file__).resolve().parent.parent
ENGLISH = "en"


@dataclass(frozen=True)
class Language:
    locale: str = ENGLISH  # As gettext spells it: pt_BR.
    catalogues: tuple[dict[str, str], ...] = ()  # The first to have a translation wins.
    decimal_mark: str = ""  # Empty: the locale's own, which takes Babel to look up.

    @classmethod
    def load(cls, lang: str | None, *folders: Path) -> Language:
        """Our catalogue, and over it `locale/<lang>.po` of each folder; later folders win."""
        homes = (PACKAGE, *folders)
        locale = locale_name(lang, *folders)
        if locale not in (known := _locales(homes)):
            raise GraderError(
                f"There is no translation into {lang}. Choose one of "
                f"{', '.join(name.replace('_', '-') for name in known)}, "
                f"or start one with `grader translate ID --lang {lang}`."
            )
        paths = [catalogue_path(home, locale) for home in reversed(homes)]
        return cls(locale, tuple(_translations(p, p.read_bytes()) for p in paths if p.is_file()))

    @classmethod
    def from_compiled(cls, content: bytes) -> Language:
        """Read what `compiled` wrote. Raises ValueError if `content` is anything else."""
        return msgspec.json.decode(content, type=cls)

    @classmethod
    def of_system(cls) -> Language:
        """This computer's language if we ship it, or else English."""
        setting = os.environ.get("LC_ALL") or os.environ.get("LANG", "")
        language = re.split("[_.]", setting)[0]
        for path in PACKAGE.glob("locale/*.*"):
            if path.stem.partition("_")[0] == language:
                compiled = path.suffix == ".json"  # As in a student's install.
                return cls.from_compiled(path.read_bytes()) if compiled else cls.load(path.stem)
        return cls()

    def compiled(self) -> bytes:
        """As JSON that can be used where Babel is not installed."""
        return msgspec.json.encode(replace(self, decimal_mark=_decimal_mark(self.locale)))

    @property
    def code(self) -> str:
        """As HTML spells it: pt-BR."""
        return self.locale.replace("_", "-")

    def text(self, text: str) -> str:
        """Translate a text that has no placeholders. Its braces may be LaTeX's."""
        return next((found[text] for found in self.catalogues if text in found), text)

    def template(self, text: str) -> str:
        """Translate a text with `{placeholders}`, if the translation has the same ones."""
        for found in self.catalogues:
            if text in found and placeholders(found[text]) == placeholders(text):
                return found[text]
        return text

    def __call__(self, message: Message) -> str:
        places = "".join(f"{self(place)}: " for place in message.places())
        return places + message.fill((self.template if message.values else self.text)(message.text))

    def number(self, value: float) -> str:
        """Points: at most two decimals, with the language's decimal mark."""
        digits = decimals(value, 2)
        if "." not in digits:
            return digits
        return digits.replace(".", self.decimal_mark or _decimal_mark(self.locale))


@lru_cache(maxsize=16)
def _decimal_mark(locale: str) -> str:
    if locale == ENGLISH:
        return "."
    from babel.numbers import get_decimal_symbol

    return get_decimal_symbol(locale)


def catalogue_path(folder: Path, locale: str) -> Path:
    return folder / "locale" / f"{locale}.po"


def locale_name(lang: str | None, *folders: Path) -> str:
    """Spell a language as its catalogue is named: pt-br, pt_BR and pt all give pt_BR."""
    language, *rest = re.split("[-_]", (lang or ENGLISH).strip().lower())
    name = "_".join([language, *(part.upper() if len(part) < 4 else part.title() for part in rest)])
    known = _locales((PACKAGE, *folders))
    if name in known:
        return name
    if language in known:
        return language
    regional = [other for other in known if other.startswith(f"{name}_")]
    if regional:
        return regional[0]
    from babel.localedata import exists

    if not re.fullmatch(r"\w+", name) or not exists(name):
        raise GraderError(f"{lang!r} is not a language code. Write one like pt-BR, es or en.")
    return name


@lru_cache(maxsize=4096)
def placeholders(text: str) -> frozenset[tuple[str | None, ...]] | None:
    """Each field with its format and conversion; None if the braces do not pair."""
    try:
        return frozenset(part[1:] for part in Formatter().parse(text) if part[1] is not None)
    except ValueError:
        return None


def read_catalogue(path: Path, content: bytes) -> Catalog:
    from babel.messages.pofile import PoFileError, read_po

    try:
        return read_po(content.removeprefix(codecs.BOM_UTF8).splitlines(), abort_invalid=True)
    except PoFileError as error:
        raise GraderError(
            f"{path}, line {error.lineno + 1}, is not part of a gettext catalogue. "
            'Each text is msgid "..." and then msgstr "...", with the quotes.'
        ) from None
    except UnicodeError:
        raise GraderError(f"{path} is not saved as UTF-8. Save it so and try again.") from None
    except (ValueError, LookupError) as error:
        raise GraderError(f"{path} is not a gettext catalogue ({error}).") from None


def our_messages() -> list[str]:
    """All that we say to students, as listed by a catalogue that a test keeps complete."""
    path = catalogue_path(PACKAGE, "pt_BR")
    return list(_translations(path, path.read_bytes()))


def _locales(homes: tuple[Path, ...]) -> list[str]:
    return sorted({ENGLISH, *(path.stem for home in homes for path in home.glob("locale/*.po"))})


@lru_cache(maxsize=16)
def _translations(path: Path, content: bytes) -> dict[str, str]:
    return {
        entry.id: entry.string
        for entry in read_catalogue(path, content)
        if entry.id and isinstance(entry.id, str) and isinstance(entry.string, str)
        if entry.string.strip() and not entry.fuzzy
    }
