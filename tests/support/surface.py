"""Lists all that is public. `python -m tests.support.surface` writes the list to docs/public.txt."""

import ast
import contextlib
import enum
import importlib
import inspect
import io
import json
import re
import subprocess
import sys
import textwrap
import typing
from pathlib import Path

import typer.main

import engine
from game.cli import main
from game.cli.app import app

ROOT = Path(__file__).parents[2]
LISTING = ROOT / "docs/public.txt"
_HEADING = "# All that is public. `uv run python -m tests.support.surface` writes this file."

_PRIVATE_PACKAGES = ("engine.planners.army", "engine.planners.squad", "engine.siege")
"""Any other package of the engine that has an `__all__` is public."""
_PRIVATE_MEMBERS = {
    "Battle": {"explain", "planner", "planning_seconds", "revise", "world"},
    "Boarders": {"plans"},
    "CornerGraph": {"views_taken"},
    "Crowd": {"bodies", "checks"},
    "Hierarchy": {"cache_hits", "clusters_built"},
    "ImportedMap": {"cells", "kinds"},
    "PlainPlanner": {"explain", "fit_to_world", "plan", "restore", "snapshot"},
    "Platforms": {"jumps_weighed"},
    "Scenario": {"kind_ids", "kinds"},
}
"""These have no underscore, since the engine's modules and the window share them."""
_NOT_MADE_BY_USERS = {"Cells", "CornerGraph", "FlowField", "Hierarchy", "PathGroup", "PlainPlanner", "SlicedSearch"}
_QUICK_RUNS = {
    "bench": [],
    "challenges": ["mind-the-gap"],
    "check": ["tests/fixtures/1.0/siege-game.json missing.toml"],
    "compare": ["l-corner --planner solo --jobs 1"],
    "oracle": ["squad --maps 1", "optimum --maps 1", "forecast --maps 1"],
    "profile": ["--frames 2 --headless --left solo --right solo"],
    "run": ["l-corner --planner solo"],
    "siege": ["--script idle --level easy --seeds 1"],
}
"""Arguments that show a command's JSON soon. Any other command runs with none. The keys of `bench` are not public."""
_KEYED_BY_NAMES = {"planners", "groups", "groups.*"}


def public_packages():
    folder = Path(engine.__file__).parent
    files = (file for file in folder.rglob("__init__.py") if "__all__" in file.read_text("utf-8"))
    names = (".".join(file.parent.relative_to(folder.parent).parts) for file in files)
    return [importlib.import_module(name) for name in sorted(names) if not name.startswith(_PRIVATE_PACKAGES)]


def _source_of(thing):
    """Types are listed as they are written, which unlike their values is the same under every Python and numpy."""
    return ast.parse(textwrap.dedent(inspect.getsource(thing))).body[0]


def _signature(function):
    return f"({re.sub(r'^(self|cls)(, |$)', '', ast.unparse(function.args))}) -> {ast.unparse(function.returns)}"


def _members(definition):
    """The name and the rest of the line, for each field, method and attribute of a class."""
    for node in definition.body:
        if isinstance(node, ast.AnnAssign):
            default = f" = {ast.unparse(node.value)}" if node.value else ""
            yield node.target.id, f": {ast.unparse(node.annotation)}{default}"
        elif isinstance(node, ast.FunctionDef):
            is_property = any("property" in ast.unparse(decorator) for decorator in node.decorator_list)
            yield node.name, f": {ast.unparse(node.returns)}" if is_property else _signature(node)
    for node in ast.walk(definition):
        if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store) and ast.unparse(node.value) == "self":
            yield node.attr, ""


def _class_lines(name, its_class):
    hidden, members = _PRIVATE_MEMBERS.get(name, ()), {}
    bases = [base.__name__ for base in its_class.__bases__ if issubclass(base, Exception | tuple | enum.Enum)]
    yield f"({', '.join(bases)})" if bases else ""
    if issubclass(its_class, enum.Enum):
        yield from (f".{member.name} = {member.value}" for member in its_class)
    for member, rest in _members(_source_of(its_class)):
        if rest or member not in members:
            members.setdefault(member, []).append(rest)
    for member, rests in members.items():
        is_special = member in ("__len__", "__enter__") or (member == "__init__" and name not in _NOT_MADE_BY_USERS)
        if is_special or not (member.startswith("_") or member in hidden):
            is_overloaded = len(rests) > 2  # A property with a setter has two, and overloads end with their body.
            yield from (f".{member}{rest}" for rest in (rests[:-1] if is_overloaded else rests[:1]))


def library_lines():
    for package in public_packages():
        for name in sorted(package.__all__):
            thing = getattr(package, name)
            if typing.get_origin(thing):
                rests = [f" = {str(thing).removeprefix('typing.')}"]
            elif inspect.isclass(thing):
                rests = _class_lines(name, thing)
            else:
                function = inspect.unwrap(thing)
                rests = [_signature(_source_of(function)) if inspect.isfunction(function) else ""]
            yield from (f"{package.__name__}.{name}{rest}" for rest in rests)


def _commands():
    return sorted(typer.main.get_command(app).commands.items())


def _spelling(command, parameter):
    if parameter.param_type_name == "argument":
        text = parameter.name.upper() + "..." * (parameter.nargs < 0)
    else:
        text = "|".join([*parameter.opts, *parameter.secondary_opts]) + " VALUE" * (not parameter.is_flag)
    hint = typing.get_type_hints(command.callback).get(parameter.name)
    choices = [choice.value for choice in hint] if isinstance(hint, enum.EnumType) else []
    text += "..." * parameter.multiple + (f" ({', '.join(map(str, choices))})" if choices else "")
    return text if parameter.required else f"[{text}]"


def flag_lines():
    for name, command in [("", typer.main.get_command(app)), *_commands()]:
        start = f"breachline {name}".strip()
        yield from [start, *(f"{start} {_spelling(command, parameter)}" for parameter in command.params)]


def _keys(value, path=""):
    if isinstance(value, list) and value:
        for item in value:
            yield from _keys(item, f"{path}[]")
    elif isinstance(value, dict) and value and path != "gpu_ms":  # which is null on some machines
        for key, item in value.items():
            yield from _keys(item, f"{path}.{'*' if path in _KEYED_BY_NAMES else key}".lstrip("."))
    else:
        yield path


def _printed_by(arguments):
    if "--headless" in arguments:  # A process draws either through EGL or on a screen.
        return subprocess.run([sys.executable, "-m", "game", *arguments], stdout=subprocess.PIPE, check=True).stdout
    with contextlib.redirect_stdout(io.StringIO()) as printed, contextlib.suppress(SystemExit):
        main(arguments)
    return printed.getvalue()


def json_commands():
    return [name for name, command in _commands() if any("--json" in option.opts for option in command.params)]


def json_lines(name):
    runs = _QUICK_RUNS.get(name, [""])
    for arguments in map(str.split, runs):
        label = " ".join(["breachline", name, *arguments[: len(runs) > 1]])
        values = map(json.loads, _printed_by([name, *arguments, "--json"]).splitlines())
        yield from dict.fromkeys(f"{label} --json: {key}" for value in values for key in _keys(value))


if __name__ == "__main__":
    parts = [[_HEADING], library_lines(), flag_lines(), [line for name in json_commands() for line in json_lines(name)]]
    LISTING.write_text("\n\n".join("\n".join(part) for part in parts) + "\n", encoding="utf-8")
