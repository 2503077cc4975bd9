"""Fit an author's picture into its frame on the page."""

from dataclasses import dataclass

import numpy as np
from msgspec.structs import replace

from grader.model import Message
from grader.model.drawing import Drawing, Shape

WIDTH, HEIGHT, MARGIN = 340, 200, 22


@dataclass(frozen=True)
class Framed:
    """A picture in the SVG's own coordinates."""

    caption: Message
    width: int
    height: int
    shapes: list[Shape]


def framed(picture: Drawing) -> Framed:
    """`picture`, centred and scaled alike along both axes, so that its angles stay true."""
    points = [np.reshape(shape.points, (-1, 2)) * [1, -1] for shape in picture.shapes]
    low, high = np.vstack(points).min(axis=0), np.vstack(points).max(axis=0)
    crowding = ((high - low) / (np.array([WIDTH, HEIGHT]) - 2 * MARGIN)).max() or 1
    height = int((high - low)[1] / crowding) + 2 * MARGIN
    placed = [(at - (low + high) / 2) / crowding + [WIDTH / 2, height / 2] for at in points]
    shapes = zip(picture.shapes, placed, strict=True)
    return Framed(
        picture.caption,
        WIDTH,
        height,
        [replace(shape, points=at.round(1).tolist()) for shape, at in shapes],
    )
