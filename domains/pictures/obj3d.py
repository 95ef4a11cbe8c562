"""A model in its materials' colours, seen from the front and from behind."""

from math import cos, sin

import numpy as np

from docrelay.drawing import INK, Box, CannotDraw, Frame, Picture, coordinate, flow
from docrelay.scoring import Document, Record

MAX_FACES, MAX_VERTICES = 30_000, 100_000
_VIEWS = {"From the front": (0.55, 0.4), "From behind": (3.7, 0.4)}  # Turn and tilt, in radians.
_LIGHT = np.array([-0.3, 0.55, 0.78])
_PLAIN = [0.72, 0.74, 0.77]


def draw(document: Document, picture: Picture) -> None:
    if not document["vertex"]:
        raise CannotDraw("it has no vertices")
    picture.limit(len(document["face"]), MAX_FACES, "faces")
    picture.limit(len(document["vertex"]), MAX_VERTICES, "vertices")
    vertices = _vertices(document)
    colours = {record.key.lower(): _triple(record["Kd"]) for record in document["material"] if record["Kd"]}
    faces = [(face, _corners(face, len(vertices))) for face in document["face"]]
    faces = [(face, corners) for face, corners in faces if corners]
    for title, (turn, tilt) in _VIEWS.items():
        rotation = np.array([[cos(turn), 0, sin(turn)], [0, 1, 0], [-sin(turn), 0, cos(turn)]])
        rotation = rotation @ np.array([[1, 0, 0], [0, cos(tilt), sin(tilt)], [0, -sin(tilt), cos(tilt)]])
        fitted = np.array(picture.seed.view(_vertices) or vertices) @ rotation
        frame = Frame(((x, y) for x, y, _ in fitted.tolist()), Box(10, 6, 580, 350))
        places = np.array(vertices) @ rotation
        points, depths = [frame(place) for place in places.tolist()], places[:, 2].tolist()
        triangles = places[np.array([(corners * 3)[:3] for _, corners in faces], dtype=int).reshape(-1, 3)]
        normals = np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])
        normals /= np.maximum(np.linalg.norm(normals, axis=1, keepdims=True), 1e-30)
        lights, facing = (0.55 + 0.45 * np.abs(normals @ _LIGHT)).tolist(), (normals[:, 2] >= 0).tolist()
        panel = picture.panel(title)
        # Faces that look away go first, so that a room is seen into and a solid hides its back.
        order = sorted(
            range(len(faces)), key=lambda n: (facing[n], sum(depths[c] for c in faces[n][1]) / len(faces[n][1]))
        )
        for n in order:
            face, corners = faces[n]
            outline = [points[corner] for corner in corners]
            if face["kind"]:
                panel.line(outline)
            else:
                fill = _shade(colours.get(face["material"].lower(), _PLAIN), lights[n])
                panel.polygon(outline, fill, "#00000055", 0.6)
                outline.append(outline[0])
            panel.spot(face, outline)
        for vertex, point in zip(document["vertex"], points, strict=True):
            if not faces:
                panel.circle(point, 1.5, INK)
            panel.spot(vertex, Box.around([point], 5))
        words = [(f"■ {r.key}", r, _shade(colours.get(r.key.lower(), _PLAIN), 0.7)) for r in document["material"][:40]]
        words += [(record.key, record, INK) for record in (document["object"] + document["group"])[:60]]
        panel.height = flow(panel, 358, words, 10) + 6


def _triple(text: str) -> list[float]:
    return [*(coordinate(word) or 0.0 for word in text.split()[:3]), 0.0, 0.0, 0.0][:3]


def _vertices(document: Document) -> list[list[float]]:
    return [_triple(vertex["position"]) for vertex in document["vertex"]]


def _corners(face: Record, count: int) -> list[int]:
    return [corner[0] for corner in face.data.corners if corner[0] is not None and 0 <= corner[0] < count]


def _shade(colour: list[float], light: float) -> str:
    """Materials are in linear light."""
    return "#" + "".join(f"{round(255 * light * min(1, max(0, value)) ** 0.6):02x}" for value in colour)
