"""Put a text's pictures into its HTML, within the room that a page has for them."""

import base64
import io
import re
from collections import defaultdict, deque
from collections.abc import Sequence
from functools import lru_cache
from urllib.parse import quote, unquote

from markupsafe import Markup

from grader.explain import prose
from grader.model import Picture

# A phone's photograph is several times a whole page's limit. At this width handwriting still reads.
_LARGE, _WIDTH, _QUALITY = 200_000, 1400, 60
_MOST_PIXELS = 60_000_000  # Above a phone's camera; a few bytes of PNG can claim far more.
_MOST_SHRUNK = 12  # For one page. Each can take a second, and no more of them would fit.
_FOR_A_STATEMENT = 300_000  # Bytes: a sixth of a feedback page.
_TAG_COST = 160
_HTML_IMAGE = re.compile(r"""<img\b[^<>]{0,500}?\bsrc=["']([^"'<>\n]+)["'][^<>]{0,500}>""", re.I)
_PLACEHOLDER = re.compile(r'<span data-picture="(\w+)">\[([^<]*)\]</span>')


class PictureBudget:
    """The bytes that one page may still spend on pictures and plots.

    >>> PictureBudget(1000).markdown("![a](a.png)", [Picture("a.png", "image/png", b"ABC")])
    Markup('<p><img class="picture" alt="a" src="data:image/png;base64,QUJD"></p>\\n')
    """

    def __init__(self, size: int) -> None:
        self.left = size
        self._shrunk = 0
        self.refused = 0  # How many were left out.

    def encode(self, image: bytes) -> str | None:
        """`image` as base64, or None if there is no room for it."""
        cost = len(image) * 4 // 3 + _TAG_COST
        if cost > self.left:
            self.refused += 1
            return None
        self.left -= cost
        return base64.b64encode(image).decode()

    def markdown(self, text: str, pictures: Sequence[Picture], links: bool = False) -> Markup:
        """Render `text`, with each of `pictures` where it is named, or else at the end."""
        if not pictures:
            return prose.markdown(text, links)
        # Jupyter calls every pasted picture image.png, so those of one address go in turn.
        waiting: dict[str, deque[Picture]] = defaultdict(deque)
        for picture in pictures:
            waiting[prose.picture_id(picture.address)].append(picture)

        def place(found: re.Match[str]) -> str:
            queue = waiting.get(found[1])
            return (self._tag(queue.popleft(), found[2]) if queue else "") or found[0]

        text = _HTML_IMAGE.sub(lambda tag: f"![]({quote(unquote(tag[1]), ':/;,+')})", text)
        placed = _PLACEHOLDER.sub(place, str(prose.markdown(text, links)))
        unplaced = (self._tag(picture, "") for queue in waiting.values() for picture in queue)
        return Markup(placed + "".join(unplaced))

    def _tag(self, picture: Picture, escaped_alt: str) -> str:
        media_type, content = picture.media_type, picture.content
        # A large picture takes at most a quarter of the room that is left, as others may follow.
        if len(content) > max(_LARGE, self.left // 4) and self._shrunk < _MOST_SHRUNK:
            self._shrunk += 1
            if smaller := _shrunk(content):
                media_type, content = "image/jpeg", smaller
        if (encoded := self.encode(content)) is None:
            return ""
        return f'<img class="picture" alt="{escaped_alt}" src="data:{media_type};base64,{encoded}">'


@lru_cache(maxsize=64)  # The same on every student's page.
def illustrated(statement: str, pictures: tuple[Picture, ...]) -> Markup:
    """A task's statement as HTML: `{{ task.statement | illustrated(task.pictures) }}`."""
    return PictureBudget(_FOR_A_STATEMENT).markdown(statement, pictures, links=True)


@lru_cache(maxsize=8)  # The author's own figures come with every notebook.
def _shrunk(content: bytes) -> bytes | None:
    """The picture as a smaller JPEG; None if it cannot be read or made smaller."""
    from PIL import Image, ImageOps

    try:
        with Image.open(io.BytesIO(content), formats=("PNG", "JPEG")) as image:
            if image.width * image.height > _MOST_PIXELS:
                return None
            image.thumbnail((_WIDTH, _WIDTH))
            upright = ImageOps.exif_transpose(image).convert("RGBA")
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        return None
    on_white, saved = Image.new("RGB", upright.size, "white"), io.BytesIO()
    on_white.paste(upright, mask=upright)
    on_white.save(saved, "JPEG", quality=_QUALITY)
    return saved.getvalue() if saved.tell() < len(content) else None
