"""Place y, its projection and the student's point, when a case turns out to be a projection."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import permutations
from typing import Any

import numpy as np

from grader.explain.panels import as_array

WIDTH, HEIGHT, MARGIN = 340, 200, 22
_FARTHEST = 12  # Times |y|: a point beyond would shrink the rest to a dot.

Point = tuple[float, float]


@dataclass(frozen=True)
class Picture:
    """In the SVG's own coordinates."""

    vector_name: str
    space_name: str
    height: int
    space: tuple[Point, ...]  # The ends of a line, or the corners of a plane.
    origin: Point
    vector: Point
    projection: Point
    got: Point
    shadow: Point  # Of `got`, on the space: in three dimensions, this shows how far off it is.
    corner: tuple[Point, ...]  # The mark of the right angle.


def picture(arguments: Mapping[str, Any], expected: Any, got: Any) -> Picture | None:
    """None unless `expected` is one argument projected on another, in two or three dimensions."""
    want, have = _real(expected), _real(got)
    if want is None or have is None or want.shape not in ((2,), (3,)) or have.size != want.size:
        return None
    arrays = {name: array for name, v in arguments.items() if (array := _real(v)) is not None}
    for (space_name, columns), (vector_name, y) in permutations(arrays.items(), 2):
        if y.shape != want.shape or columns.shape[:1] != y.shape or columns.ndim > 2:
            continue
        length = np.linalg.norm(y)
        u, singular, _ = np.linalg.svd(columns.reshape(len(y), -1), full_matrices=False)
        basis = u[:, singular > 1e-10 * singular[0]]
        projects = np.linalg.norm(basis @ (basis.T @ y) - want) <= 1e-8 * length
        # With y in the space or at right angles to it, there is no triangle to draw.
        clear = min(np.linalg.norm(want), np.linalg.norm(y - want)) > 0.03 * length
        if projects and clear and np.linalg.norm(have) <= _FARTHEST * length:
            point = have.ravel()
            points = np.array([0 * y, y, want, point, basis @ (basis.T @ point)]) / length
            return _draw(vector_name, space_name, points, plane=basis.shape[1] == 2)
    return None


def _real(value: Any) -> Any:
    array = as_array(value)
    if array is None or array.dtype.kind not in "iuf" or not 0 < array.size <= 30:
        return None
    array = array.astype(float)
    return array if (np.abs(array) < 1e150).all() else None


def _draw(vector_name: str, space_name: str, points: Any, *, plane: bool) -> Picture:
    y, projection = points[1:3]
    along, up = _unit(projection), _unit(y - projection)
    reach = points @ along
    ends = np.outer([reach.min() - 0.25, reach.max() + 0.25], along)
    view = np.eye(2)
    if len(y) == 3:
        # Face the right triangle, so that its angle looks right; the third direction recedes.
        depth = np.cross(along, up)
        view = np.array([along + 0.5 * depth, up + 0.35 * depth]).T
        if plane:
            side = (np.abs(points @ depth).max() + 0.35) * depth
            ends = np.array([ends[0] - side, ends[1] - side, ends[1] + side, ends[0] + side])
    step = 0.25 * np.min([np.linalg.norm(projection), np.linalg.norm(y - projection), 0.4])
    corner = projection + step * np.array([-along, up - along, up])
    flat = np.vstack([points, corner, ends]) @ view * [1, -1]
    low, high = flat.min(axis=0), flat.max(axis=0)
    scale = ((np.array([WIDTH, HEIGHT]) - 2 * MARGIN) / (high - low)).min()
    height = int((high - low)[1] * scale) + 2 * MARGIN
    centred = (flat - (low + high) / 2) * scale + [WIDTH / 2, height / 2]
    origin, vector, foot, got, shadow, *rest = ((x, y) for x, y in centred.round(1).tolist())
    space, angle = tuple(rest[3:]), tuple(rest[:3])
    return Picture(vector_name, space_name, height, space, origin, vector, foot, got, shadow, angle)


def _unit(vector: Any) -> Any:
    return vector / np.linalg.norm(vector)
