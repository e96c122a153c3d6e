"""Describes the public names and the command line of the coco that Python imports, as JSON values.

Run as a script, it prints the description. tests/fixtures/release/surface.json was made so.
"""

import dataclasses
import inspect
import json

import click

import coco
from coco.cli.commands import coco as main_command

REQUIRED = "required"


def describe_api():
    """Returns the parameters of each exported name, and of each public member of an exported class.

    Something that cannot be called, such as a property, has None.
    """
    described = {}
    for name in coco.__all__:
        exported = getattr(coco, name)
        described[name] = parameters_of(exported)
        if inspect.isclass(exported):
            for member_name in vars(exported):
                if not member_name.startswith("_") and not is_field(exported, member_name):
                    described[f"{name}.{member_name}"] = parameters_of(getattr(exported, member_name))
    return described


def is_field(cls, name):
    """A dataclass's fields are already described, as the parameters of its constructor."""
    return dataclasses.is_dataclass(cls) and name in {field.name for field in dataclasses.fields(cls)}


def parameters_of(function):
    """Returns the default of each parameter by its name, in order, with the keyword-only ones apart."""
    try:
        signature = inspect.signature(function)
    except (TypeError, ValueError):
        return None
    described = {"positional": {}, "keyword": {}}
    for name, parameter in signature.parameters.items():
        if parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
            continue
        kind = "keyword" if parameter.kind is parameter.KEYWORD_ONLY else "positional"
        described[kind][name] = default_of(parameter)
    return described


def default_of(parameter):
    default = parameter.default
    if default is parameter.empty:
        return REQUIRED
    if type(default) is coco.Monitor:
        return "Monitor()"
    if dataclasses.is_dataclass(default) and default == type(default)():
        return f"{type(default).__name__}()"  # whose own defaults are described with the class
    return repr(default)


def describe_commands():
    """Returns each command's flags by their spelling, and its arguments by their position."""
    described = {}
    for name, command in {"coco": main_command, **main_command.commands}.items():
        described[name] = {}
        arguments = [parameter for parameter in command.params if isinstance(parameter, click.Argument)]
        for number, argument in enumerate(arguments, 1):
            described[name][f"argument {number}"] = traits_of(argument)
        for parameter in command.params:
            if isinstance(parameter, click.Option):
                described[name] |= dict.fromkeys(parameter.opts, traits_of(parameter))
    return described


def traits_of(parameter):
    """Returns what a script can notice of a flag or an argument."""
    info = parameter.to_info_dict()
    if info.get("is_flag"):
        return {"type": "Flag"}
    traits = {"type": info["type"]["param_type"]}
    if info["default"] is not None:
        traits["default"] = info["default"]
    if info["multiple"] or info["nargs"] == -1:
        traits["repeats"] = True
    if info["required"]:
        traits["required"] = True
    if "choices" in info["type"]:
        traits["choices"] = list(info["type"]["choices"])
    return traits


def one_line_each(entries):
    lines = [f"  {json.dumps(name)}: {json.dumps(value)}" for name, value in entries.items()]
    return "{\n" + ",\n".join(lines) + "\n}"


if __name__ == "__main__":
    print(f'{{"api": {one_line_each(describe_api())},\n"commands": {one_line_each(describe_commands())}}}')
