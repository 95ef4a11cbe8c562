"""Atoms in space, as balls and sticks."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import gemmi
import numpy as np
from numpy.typing import NDArray

from docrelay.drawing import FAINT, INK, Box, Frame, Panel, Point
from docrelay.scoring import Record

Array = NDArray[Any]
_COLOURS = {"H": "#f4f4f4", "C": "#7b828a", "N": "#3a5fd9", "O": "#e0392d", "S": "#d6b800", "P": "#ee8a1c"}
_COLOURS |= {"F": "#63b84a", "Cl": "#2ea83a", "Br": "#9c3226", "I": "#8a2a96", "Fe": "#c8642c", "Cu": "#c07a38"}
_BOND_TOLERANCE = 0.4  # Ångströms, over the sum of the covalent radii.


class Atom(NamedTuple):
    element: str
    position: Sequence[float]
    record: Record | None


def colour_of(element: str) -> str:
    return _COLOURS.get(element.capitalize(), "#a678b8")


@lru_cache(maxsize=256)
def _radius(element: str) -> float:
    return float(gemmi.Element(element[:2]).covalent_r) if element.isascii() else 0.7


def broadside(positions: Sequence[Sequence[float]]) -> Array:
    """The rotation that shows the points at their widest."""
    if len(positions) < 3:
        return np.eye(3)
    axes = np.linalg.eigh(np.cov(np.array(positions).T))[1][:, ::-1].copy()
    axes *= np.sign(axes[np.abs(axes).argmax(axis=0), range(3)])
    axes[:, 2] = np.cross(axes[:, 0], axes[:, 1])  # A mirror image would be another molecule.
    return axes


def turned(positions: Sequence[Sequence[float]], rotation: Array) -> list[Any]:
    return list((np.array(positions, dtype=float).reshape(-1, 3) @ rotation).tolist())


def bonds_of(atoms: Sequence[Atom]) -> list[tuple[int, int]]:
    """The pairs that are near enough to be bonded."""
    positions = np.array([atom.position for atom in atoms], dtype=float).reshape(-1, 3)
    radii = np.array([_radius(atom.element) for atom in atoms])
    squares = sum(np.subtract.outer(axis, axis) ** 2 for axis in positions.T)
    near = (squares > 0.25) & (squares < (np.add.outer(radii, radii) + _BOND_TOLERANCE) ** 2)
    return [(a, b) for a, b in np.argwhere(np.triu(near))[: 6 * len(atoms)].tolist()]


def draw_atoms(panel: Panel, atoms: Sequence[Atom], rotation: Array, frame: Frame) -> list[Point]:
    """From the back to the front. Returns where each atom stands."""
    places = turned([atom.position for atom in atoms], rotation)
    points = [frame(place) for place in places]
    unit = min(45, frame.y_scale)
    behind: dict[int, list[int]] = {}
    for pair in bonds_of(atoms):
        far, near = sorted(pair, key=lambda n: (places[n][2], n))
        behind.setdefault(far, []).append(near)
    for n in sorted(range(len(atoms)), key=lambda n: places[n][2]):
        for other in behind.get(n, ()):
            panel.line([points[n], points[other]], FAINT, max(1, unit * 0.11))
        radius = max(1.5, unit * (0.12 + 0.2 * _radius(atoms[n].element)))
        panel.circle(points[n], radius, colour_of(atoms[n].element), INK)
        panel.spot(atoms[n].record, Box.around([points[n]], radius + 3))
    return points
