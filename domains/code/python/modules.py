"""What an environment's code imports, and which files of a reply would take the place of its own."""

import ast
import warnings
from collections.abc import Collection, Iterable
from importlib.util import find_spec
from pathlib import PureWindowsPath

_RESERVED = {"testing", "__init__", "utils_eval", "__pycache__"}
_CODE = ("", ".py", ".pyc", ".so", ".pyd")


def imported(sources: Iterable[str | bytes], *, anywhere: bool) -> list[str]:
    """The modules imported at the top level, or also in functions and branches."""
    names: set[str] = set()
    for source in sources:
        try:
            with warnings.catch_warnings(action="ignore"):
                tree = ast.parse(source)
        except (SyntaxError, ValueError, RecursionError, MemoryError):  # Running it will say what is wrong.
            continue
        for node in ast.walk(tree) if anywhere else tree.body:
            if isinstance(node, ast.Import):
                names.update(alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
                names.add(node.module)
    return sorted(names)


def not_installed(modules: Iterable[str], paths: Iterable[str]) -> list[str]:
    own = {"utils_eval", "__main__", *(part.removesuffix(".py") for path in paths for part in path.split("/"))}
    return sorted(name for name in {module.partition(".")[0] for module in modules} - own if not find_spec(name))


def intruders(names: Iterable[str], environment: Collection[str]) -> list[str]:
    """The names that would replace a file or folder of the environment, or shadow one of its modules."""
    files = {_parts(path) for path in environment}
    folders = {path[:n] for path in files for n in range(1, len(path))}
    modules = _RESERVED | {path[0].removesuffix(".py") for path in files if path[-1].endswith(".py")}

    def intrudes(path: tuple[str, ...]) -> bool:
        shadows = bool(path) and path[0].partition(".")[0] in modules and PureWindowsPath(path[0]).suffix in _CODE
        return shadows or path in folders or any(path[: n + 1] in files for n in range(len(path)))

    return [name for name in names if intrudes(_parts(name))]


def _parts(path: str) -> tuple[str, ...]:
    """As the most lenient file system reads it."""
    return PureWindowsPath(path.casefold()).parts
