"""Path data in absolute commands, so that the same outline has one spelling."""

from decimal import Decimal

from docrelay.scoring import number, plain_number

Segment = tuple[str, list[str]]
# For each argument of a command: the axis that it is measured along, or `-`.
AXES = {"M": "xy", "L": "xy", "T": "xy", "H": "x", "V": "y", "C": "xyxyxy", "S": "xyxy", "Q": "xyxy", "A": "-----xy"}


def absolute(segments: list[Segment]) -> list[Segment]:
    """With `H` and `V` as `L`. From a segment that is malformed on, the path stays as it is written."""
    here = start = {"x": Decimal(0), "y": Decimal(0)}
    result: list[Segment] = []
    for place, (command, words) in enumerate(segments):
        axes = AXES.get(command.upper(), "")
        if len(words) != len(axes) or any(number(word) is None for word in words):
            return result + segments[place:]
        origin = here if command.islower() else {}
        values = [Decimal(word) + origin.get(axis, 0) for axis, word in zip(axes, words, strict=True)]
        command = command.upper()
        here = start if command == "Z" else here | {a: v for a, v in zip(axes, values, strict=True) if a != "-"}
        if command == "M":
            start = here
        elif command in "HV":
            command, values = "L", [here["x"], here["y"]]
        result.append((command, [plain_number(f"{value:f}") for value in values]))
    return result
