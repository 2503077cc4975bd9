"""Keep what a submission prints and draws, within bounds."""

import io
import os
import sys
import tempfile
from collections import deque
from typing import Any, Literal

from grader.worker.protocol import MAX_OUTPUTS, Printed, clip

MAX_TEXT_KEPT = 1 << 20
MAX_IMAGES_KEPT = 1 << 20
_CUT = "\n[…]\n"
Kind = Literal["stdout", "stderr", "text", "error"]


class Capture:
    """One cell's or call's output: its head and its tail."""

    def __init__(self) -> None:
        self.limit = 64 << 10
        self.wants_images = True
        self.cell = 0  # The number of the cell that is running, if any is.
        self._text_left = MAX_TEXT_KEPT
        self._images_left = MAX_IMAGES_KEPT
        self._spill: Any = None
        self._clear()

    def _clear(self) -> None:
        self._head: list[tuple[str, Any]] = []
        self._tail: deque[tuple[str, Any]] = deque()
        self._head_size = self._tail_size = 0
        self._cut = False

    def install(self, limit: int) -> None:
        """Take over sys.stdout and sys.stderr, and descriptors 1 and 2 for C and subprocesses.

        With a `limit` of 0 nothing is kept, so no figure is rendered.
        """
        self.limit, self.wants_images = limit, bool(limit)
        self._spill = tempfile.TemporaryFile(buffering=0, dir=".")  # noqa: SIM115
        for descriptor in (1, 2):
            os.dup2(self._spill.fileno(), descriptor)
        sys.stdout, sys.stderr = _Stream(self, "stdout", 1), _Stream(self, "stderr", 2)

    def write(self, kind: Kind, text: str) -> None:
        half = max(0, self.limit - len(_CUT)) // 2
        room = max(0, half - self._head_size)
        if room:
            self._head.append((kind, text[:room]))
            self._head_size += len(text)
        if len(text) > room:
            self._cut |= len(text) - room > half
            self._tail.append((kind, text[max(room, len(text) - half) :]))
            self._tail_size += len(self._tail[-1][1])
            while self._tail_size > half:
                first_kind, first = self._tail.popleft()
                rest = first[self._tail_size - half :]
                self._tail_size -= len(first) - len(rest)
                self._cut = True
                if rest:
                    self._tail.appendleft((first_kind, rest))

    def image(self, png: bytes) -> None:
        self._images_left -= len(png)
        self.wants_images &= self._images_left > 0
        if self.wants_images:
            self._head.append(("png", png))

    def take(self) -> list[Printed]:
        """All since the last take."""
        self._drain()
        pieces = [*self._head, *([("stdout", _CUT)] if self._cut else []), *self._tail]
        self._clear()
        runs: list[tuple[Any, list[Any]]] = []
        for kind, piece in pieces:
            if runs and runs[-1][0] == kind and kind in ("stdout", "stderr"):
                runs[-1][1].append(piece)
            else:
                runs.append((kind, [piece]))
        del runs[MAX_OUTPUTS // 2 : -MAX_OUTPUTS // 2]
        return [
            Printed(kind, image=parts[0])
            if kind == "png"
            else Printed(kind, clip("".join(parts), self.limit))
            for kind, parts in runs
        ]

    def take_for_page(self) -> list[Printed]:
        """Like `take`, but once the whole run has printed a lot, later cells keep little."""
        outputs = self.take()
        self._text_left -= sum(len(output.text) for output in outputs)
        if self._text_left < 0:
            self.limit = min(self.limit, 512)
        return outputs

    def _drain(self) -> None:
        size = self._spill.tell() if self._spill else 0
        if size:
            self._spill.seek(0)
            self.write("stdout", self._spill.read(min(size, self.limit)).decode(errors="replace"))
            self._spill.seek(max(self.limit, size - self.limit))
            self.write("stdout", self._spill.read(self.limit).decode(errors="replace"))
            self._spill.seek(0)
            self._spill.truncate()


class _Stream(io.TextIOBase):
    encoding = "utf-8"

    def __init__(self, capture: Capture, kind: Kind, descriptor: int) -> None:
        self._capture, self._kind, self._descriptor = capture, kind, descriptor
        self.buffer = open(descriptor, "wb", buffering=0, closefd=False)  # noqa: SIM115

    def write(self, text: str) -> int:
        if str.__len__(text):
            self._capture.write(self._kind, text)
        return len(text)

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return self._descriptor

    def close(self) -> None:
        """Later cells still print."""

    def reconfigure(self, **settings: Any) -> None:
        """Scripts written for Windows ask for UTF-8, which this already is."""


capture = Capture()
