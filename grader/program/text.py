"""Bytes to text, and text to a form in which spellings can be compared."""

import unicodedata

# A wider list would guess wrong on a few accented names.
_ENCODINGS = ["utf_16", "utf_32", "cp1252"]


def decode(content: bytes) -> str:
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError:
        from charset_normalizer import from_bytes  # Slow to import, and seldom needed.

        best = from_bytes(content, cp_isolation=_ENCODINGS, threshold=100).best()
        return str(best) if best else content.decode("latin-1")


def unix_lines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def nfc(text: str) -> str:
    return unicodedata.normalize("NFC", text)


def fold(text: str) -> str:
    """Equal for names that a Windows or macOS disk takes for one."""
    return nfc(text).casefold()


def words(text: str) -> str:
    """Lower-case words with no accents or punctuation: `Última (envio)` gives `ultima envio`."""
    letters = unicodedata.normalize("NFKD", text.casefold())
    kept = (c if c.isalnum() else " " for c in letters if not unicodedata.combining(c))
    return " ".join("".join(kept).split())


def listed(names: list[str], most: int = 8) -> str:
    return ", ".join(names[:most]) + (", …" if len(names) > most else "")
