"""The main program, and each gate and subroutine, as a circuit diagram."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from docrelay.drawing import FAINT, INK, WIDTH, Box, Panel, Picture, clipped, flow, text_width
from docrelay.scoring import Document, Record

MOST_CIRCUITS, MOST_STATEMENTS, MOST_WIRES = 40, 400, 40
_MAIN = "main program"
_OPERAND = re.compile(r"(?<![\w$])([^\W\d]\w*|\$\d+)(\[[^\]]{0,40}\])?")
_CALL = re.compile(r"(?:[^=(]*= ?)?((?:\w+(?:\([^()]*\))? ?@ ?)*)(\w+)(.*)")
_CONTROLLED = re.compile(r"(c{1,3})(x|y|z|h|p|s|sx|rx|ry|rz|u|u1|u3|phase|swap)")
_ALIASES = {"cnot": "cx", "toffoli": "ccx", "fredkin": "cswap"}
_CLASSICAL = {"if", "else", "for", "while", "let", "switch", "case", "box", "qreg"}
_GAP, _LEFT = 28, 84


class Operation(NamedTuple):
    """With no `wires` it is classical. The first `controls` of them are controls."""

    name: str
    label: str
    wires: list[str]
    controls: int
    record: Record

    @property
    def width(self) -> float:
        return max(22, text_width(self.label, 10) + 10)


def draw(document: Document, picture: Picture) -> None:
    bodies: dict[str, list[Record]] = {_MAIN: []}
    for statement in document["statement"]:
        bodies.setdefault(statement.data.owner, []).append(statement)
    declared = {record.data.name: record for record in document["gate"] + document["subroutine"]}
    registers = {record.data.name for record in document["register"]}
    for statement in document["statement"]:
        registers.update(re.findall(r"^(?:qreg|let) (\w+)", statement["code"]))
    for owner in picture.excerpt(
        [name for name in bodies if bodies[name]], MOST_CIRCUITS, "circuits", bodies.__getitem__
    ):
        panel, header = picture.panel(owner), declared.get(owner)
        qubits = set(registers)
        if header:
            qubits.update(header["qubits"].split(", "), re.findall(r"qubit(?:\[[^\]]*\])? (\w+)", header["parameters"]))
            words = [(f"{owner}({header['parameters']}) {header['qubits']}", header, FAINT)]
        else:
            named = (document["register"] + document["constant"])[:60]
            words = [(f"{r['type']} {r.key} = {r['value']}".removesuffix(" = ") + ";", r, FAINT) for r in named]
        statements = picture.excerpt(bodies[owner], MOST_STATEMENTS, "statements", lambda record: [record])
        operations = [_operation(statement, qubits) for statement in statements]
        _draw_circuit(panel, picture, flow(panel, 4, words, 10), operations)


def _operation(statement: Record, qubits: set[str]) -> Operation:
    code = statement["code"][:300]
    call = _CALL.fullmatch(code)
    if call and call[2] not in _CLASSICAL and code.partition(" ")[0] not in _CLASSICAL:
        modifiers, name, rest = call.groups()
        wires = [base + index for base, index in _OPERAND.findall(rest) if base in qubits or base[0] == "$"]
        if wires:
            name = "measure" if rest.startswith(" measure") else _ALIASES.get(name.lower(), name)
            controlled = _CONTROLLED.fullmatch(name)
            controls = modifiers.count("ctrl") + (len(controlled[1]) if controlled else 0)
            name = controlled[2] if controlled else name
            angles = rest[: rest.rfind(")") + 1] if rest.startswith("(") and not rest.endswith(")") else ""
            label = name.capitalize() if len(name) < 3 else {"reset": "|0⟩", "measure": ""}.get(name, name)
            label += ("†" if "inv" in modifiers else "") + angles.replace("pi", "π").replace(" ", "")
            return Operation(name, clipped(label, 110, 10), list(dict.fromkeys(wires)), controls, statement)
    return Operation("", clipped(code, 130, 10), [], 0, statement)


def _wires(operations: list[Operation]) -> list[str]:
    """A register has a wire of its own only if none of its qubits has."""
    used = list(dict.fromkeys(wire for operation in operations for wire in operation.wires))
    order = list(dict.fromkeys(wire.partition("[")[0] for wire in used))
    indexed = {wire.partition("[")[0] for wire in used if "[" in wire}
    wires = [wire for wire in used if wire not in indexed]
    return sorted(wires, key=lambda wire: (order.index(wire.partition("[")[0]), len(wire), wire))


def _placed(operations: list[Operation], wires: list[str]) -> Iterator[tuple[int, float, list[int], Operation]]:
    """The line, the left edge and the rows of each, as early as its wires allow. Classical code has the last row."""
    line, free = 0, [float(_LEFT + 8)] * (len(wires) + 1)
    for operation in operations:
        rows = [n for name in operation.wires for n, wire in enumerate(wires) if name in (wire, wire.partition("[")[0])]
        span = range(min(rows), max(rows) + 1) if rows else range(len(free))
        x = max(free[row] for row in span)
        if x + operation.width > WIDTH - 10:
            line, free, x = line + 1, [float(_LEFT + 8)] * len(free), _LEFT + 8
        for row in span:
            free[row] = x + 8
        for row in span if rows else [len(wires)]:
            free[row] = x + operation.width + 8
        yield line, x, rows or [len(wires)], operation


def _draw_circuit(panel: Panel, picture: Picture, top: float, operations: list[Operation]) -> None:
    wires = _wires(operations)
    if len(wires) > MOST_WIRES:
        picture.note(f"Of each circuit, the first {MOST_WIRES} wires are drawn.")
        wires = wires[:MOST_WIRES]
    placed = list(_placed(operations, wires))
    has_code = any(rows == [len(wires)] for _, _, rows, _ in placed)
    height = (len(wires) + has_code) * _GAP + 16
    for line in range(placed[-1][0] + 1):
        for row, name in enumerate([*wires, "classical"] if has_code else wires):
            y = top + line * height + (row + 0.6) * _GAP
            panel.text((_LEFT - 5, y + 3.5), clipped(name, _LEFT - 8, 10), 10, anchor="end", italic=row == len(wires))
            for offset in (-1.5, 1.5) if row == len(wires) else (0,):
                panel.line([(_LEFT, y + offset), (WIDTH - 8, y + offset)], FAINT)
    for line, x, rows, operation in placed:
        ys = [top + line * height + (row + 0.6) * _GAP for row in rows]
        _draw_operation(panel, operation, x + operation.width / 2, ys)
        panel.spot(operation.record, Box(x - 2, min(ys) - 12, operation.width + 4, max(ys) - min(ys) + 24))
    panel.height = top + (placed[-1][0] + 1) * height


def _draw_operation(panel: Panel, operation: Operation, x: float, ys: list[float]) -> None:
    controls = min(operation.controls, len(ys) - 1)
    if operation.name == "barrier":
        panel.line([(x, min(ys) - 11), (x, max(ys) + 11)], FAINT, 2, dashed=True)
        return
    if len(operation.wires) > 1:
        panel.line([(x, min(ys)), (x, max(ys))], INK, 1.3)
    for place, y in enumerate(ys):
        if place < controls or (controls and operation.name == "z"):
            panel.circle((x, y), 3.5, INK)
        elif controls and operation.name == "x":
            panel.circle((x, y), 8, "#fff", INK)
            panel.path(f"M{x - 8:.1f},{y:.1f}h16m-8,-8v16", stroke=INK)
        elif operation.name == "swap":
            panel.path(f"M{x - 5:.1f},{y - 5:.1f}l10,10m0,-10l-10,10", stroke=INK, width=1.5)
        else:
            fill, stroke = ("#e3edf8", INK) if operation.wires else ("#f4f4f2", FAINT)
            panel.rect(Box(x - operation.width / 2, y - 10, operation.width, 20), fill, stroke, radius=2)
            panel.text((x, y + 3.5), operation.label, 10, anchor="middle")
            if operation.name == "measure":
                panel.path(f"M{x - 7:.1f},{y + 5:.1f}a7,7 0 0 1 14,0m-7,0l6,-11", stroke=INK)
