"""The public surface as lines of text, one promise a line."""

import argparse
import csv
import inspect
import io
import json
from importlib import import_module
from pathlib import PurePath

from docrelay.cli import COMMANDS
from docrelay.relay.options import RelayOptions
from docrelay.suites.options import SuiteOptions

MODULES = ("docrelay", "docrelay.drawing", "docrelay.scoring", "domains", "model_openai", "model_agentic")
# Programs read these and never make one, so their constructors are no promise.
ONLY_RETURNED = {
    "docrelay.Results",
    "docrelay.Progress",
    "docrelay.Forecast",
    "docrelay.drawing.Picture",
    "docrelay.drawing.Panel",
}
# Their keys are data, such as names of models, and not part of the format.
NAMED_BY_DATA = {"blobs", "models", "rs", "rs_no_shortcuts", "rs_interval", "rs_verified"}


def flag_lines():
    for command in [*COMMANDS, "export_harbor", "export_training"]:
        parser = argparse.ArgumentParser(add_help=False)
        import_module(f"docrelay.cli.{command}").add_arguments(parser)
        positionals = [action for action in parser._actions if not action.option_strings]
        for action in parser._actions:
            for name in action.option_strings or [f"argument {positionals.index(action) + 1}"]:
                yield f"{command} {name} takes {'1' if action.nargs is None else action.nargs}"
                yield from (f"{command} {name} accepts {choice}" for choice in action.choices or ())
                if not action.required:
                    yield f"{command} {name} defaults to {_spelt(action.default)}"


def python_lines():
    for module_name in MODULES:
        module = import_module(module_name)
        for name in getattr(module, "__all__", ()):
            yield from _object_lines(f"{module_name}.{name}", getattr(module, name))
    for name in SuiteOptions.names():
        yield f"docrelay.run_suite takes the option {name}"
    for name in RelayOptions.names():
        yield f"docrelay.run takes the option {name}"


def json_lines(subject, text):
    def paths(value, path):
        if isinstance(value, list):
            for item in value:
                yield from paths(item, f"{path}[]")
        elif isinstance(value, dict):
            for key, item in value.items():
                inner = f"{path}.*" if path.rpartition(".")[2] in NAMED_BY_DATA else f"{path}.{key}"
                yield inner
                yield from paths(item, inner)

    return {f"{subject} has {path}" for path in paths(json.loads(text), "")}


def csv_lines(subject, text):
    return {f"{subject} has the column {name}" for name in next(csv.reader(io.StringIO(text)), []) if name}


def _object_lines(name, value):
    yield f"{name} exists"
    if inspect.isclass(value) and value.__module__.startswith("docrelay"):
        yield from _class_lines(name, value)
    elif inspect.isfunction(inspect.unwrap(value)):
        yield from _signature_lines(name, value)


def _class_lines(name, kind):
    fields = getattr(kind, "__dataclass_fields__", ())
    if issubclass(kind, BaseException):
        yield from (f"{name} is a {base.__name__}" for base in kind.__mro__[1:-2])
    elif name in ONLY_RETURNED:
        yield from (f"{name}.{field} exists" for field in fields)
    elif not getattr(kind, "_is_protocol", False):
        yield from _signature_lines(name, kind)
    for member, value in vars(kind).items():
        is_method = inspect.isfunction(value) or isinstance(value, property)
        if is_method and not member.startswith("_") and member not in fields:
            yield from _object_lines(f"{name}.{member}", value)


def _signature_lines(name, function):
    parameters = list(inspect.signature(function).parameters.values())
    required = []
    for place, parameter in enumerate(parameters):
        if parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
            yield f"{name} takes any further {parameter.kind.description} argument"
            continue
        yield f"{name} takes {parameter.name}"
        if parameter.kind is not parameter.KEYWORD_ONLY:
            yield f"{name} takes {parameter.name} in place {place + 1}"
        if parameter.default is parameter.empty:
            required.append(parameter.name)
        else:
            yield f"{name} defaults {parameter.name} to {_spelt(parameter.default)}"
    yield f"{name} requires only ({', '.join(required)})"


def _spelt(default):
    if isinstance(default, PurePath):
        return repr(default.as_posix())
    if isinstance(default, list | tuple):
        return repr(list(default))
    return default.__name__ if inspect.isfunction(default) else repr(default)
