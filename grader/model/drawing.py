"""A drawing that an author's function makes of a wrong answer."""

from typing import Any, Literal

from msgspec import Struct

from grader.model.messages import Message


class Shape(Struct, frozen=True):
    """One thing in a picture.

    Args:
        kind: A "line" through the points, a filled "region", or at each point a "dot", a "cross"
            or a "label".
        points: Pairs `(x, y)` in any one unit, with y upwards. The picture is scaled to fit them.
        role: Decides the colour: what was "given", what is "right", or what is "yours".
        dashed: For a line.
        text: Of a label.

    Example:
        Shape("line", [(0, 0), (2, 1)], "right", dashed=True)
    """

    kind: Literal["line", "region", "dot", "cross", "label"]
    points: Any
    role: Literal["given", "right", "yours"] = "given"
    dashed: bool = False
    text: str = ""


class Drawing(Struct, frozen=True):
    """What a task's `picture` function returns.

    Args:
        caption: A `msg(...)` that says what is drawn, without relying on colour.
        shapes: Drawn in this order.

    Example:
        Drawing(msg("The root (●) and your answer (✕)."), [Shape("dot", [(1, 0)], "right")])
    """

    caption: Message
    shapes: list[Shape]
