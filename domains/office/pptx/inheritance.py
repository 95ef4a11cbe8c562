"""What a shape takes from its layout and master, so that spelling it out on the slide is no change."""

from collections.abc import Iterable
from functools import cached_property

from domains.office._ooxml.drawing import millimetres
from domains.office._ooxml.drawing_text import TextStyle, text_properties
from domains.office._ooxml.markup import NOTHING, Node
from domains.office._ooxml.package import Part
from domains.office._ooxml.reading import theme_colours, theme_fonts

_ROLES = {"ctrTitle": "title", "subTitle": "subtitle", "": "body", "obj": "body", "dt": "date"}
_ROLES |= {"ftr": "footer", "sldNum": "slide number", "pic": "picture", "tbl": "table"}
_ON_MASTER = ("title", "date", "footer", "slide number")


def role(shape: Node) -> str:
    """Such as `title` for a placeholder, and nothing for another shape."""
    placeholder = _placeholder(shape)
    return _ROLES.get(placeholder["type"], placeholder["type"]) if placeholder else ""


def frame(shapes: Iterable[Node]) -> dict[str, str]:
    """The position and size of the first shape that has them."""
    for shape in shapes:
        found = shape.child("p:xfrm") or (shape.named("spPr") or shape.named("grpSpPr")).child("a:xfrm")
        offset, extent = found.child("a:off"), found.child("a:ext")
        if offset:
            return {"position": millimetres(offset["x"], offset["y"]), "size": millimetres(extent["cx"], extent["cy"])}
    return {}


class Inheritance:
    def __init__(self, main: Part, layout: Part, master: Part) -> None:
        self._main, self._layout, self._master = main, layout, master

    def parents(self, shape: Node) -> list[Node]:
        """The placeholders behind a shape, the nearest first."""
        if not role(shape):
            return []
        index = _placeholder(shape)["idx"] or "0"
        on_layout = [other for other in self._layout.root.find("p:sp") if role(other)]
        same = [other for other in on_layout if (_placeholder(other)["idx"] or "0") == index]
        same += [other for other in on_layout if role(other) == role(shape)]
        wanted = role(shape) if role(shape) in _ON_MASTER else "body"
        return same[:1] + [other for other in self._master.root.find("p:sp") if role(other) == wanted][:1]

    def text(self, shape: Node, level: int) -> TextStyle:
        """The properties of a paragraph at this level, counted from 0, and of its runs."""
        styles = self._master.root.child("p:txStyles")
        if not role(shape):
            base = self._main.root.child("p:defaultTextStyle")
        elif role(shape) in _ON_MASTER:
            base = styles.child("p:titleStyle" if role(shape) == "title" else "p:otherStyle")
        else:
            base = styles.child("p:bodyStyle") or self._master.root.child("p:notesStyle")
        lists = [node.child("p:txBody", "a:lstStyle") for node in (shape, *self.parents(shape))]
        found: dict[str, str] = {}
        for levels in (base, *reversed(lists)):
            paragraph = levels.child(f"a:lvl{level + 1}pPr")
            found |= text_properties(paragraph, self._master) | text_properties(
                paragraph.child("a:defRPr"), self._master
            )
            if levels is base and shape.child("p:style", "a:fontRef").children:
                found["solidFill"] = "as the shape's style has it"
        return TextStyle(found, self._theme)

    @cached_property
    def _theme(self) -> dict[str, str]:
        """What the theme's names for colours and fonts stand for."""
        theme = self._master.related("theme")
        colours, fonts = theme_colours(theme), theme_fonts(theme)
        slots = {name: name for name in colours} | self._master.root.child("p:clrMap").attributes
        meanings = {f"schemeClr({name})": f"srgbClr({colours.get(slot)})" for name, slot in slots.items()}
        return meanings | {"+mj-lt": fonts["major"], "+mn-lt": fonts["minor"]}


def _placeholder(shape: Node) -> Node:
    return shape.children[0].child("p:nvPr", "p:ph") if shape.children else NOTHING
