"""Makes the API reference from the docstrings. `python -m tests.support.reference` writes it to docs/reference.md."""

import ast
import importlib
import inspect
import itertools
import re
from dataclasses import dataclass, field

from tests.support import surface

PAGE = surface.ROOT / "docs/reference.md"
_HEADING = """# API reference

This page describes everything in the library that is [public](library.md#what-is-public). It is generated from the
docstrings by `uv run python -m tests.support.reference`, so edit those and not this file.

`Floats`, `Ints`, `Longs` and `Bools` are one-dimensional numpy arrays of float64, int32, int64 and bool. `FloatTable`
and `IntTable` have two dimensions. A `Point` is any pair of whole numbers (x, y)."""
_SECTION = re.compile(r"(Args|Returns|Yields|Raises):\n")
_LINE_LENGTH = 100
"""A longer signature is shown with one argument on each line."""


@dataclass
class Entry:
    """One public name, or one member of a public class."""

    package: str
    name: str
    listed_as: str
    """What follows the name in docs/public.txt."""
    docstring: str
    functions: list[ast.FunctionDef] = field(default_factory=list)
    """The definitions that callers see: a function, its overloads, or a class's constructor."""

    @property
    def arguments(self):
        names = [argument.arg for function in self.functions for argument in _arguments_of(function)]
        return [name for name in dict.fromkeys(names) if name not in ("self", "cls")]

    @property
    def documented_arguments(self):
        blocks = [block for block in self.docstring.split("\n\n") if block.startswith("Args:\n")]
        return [name.lstrip("*") for block in blocks for name, text in _items(block) if text]


def _arguments_of(function):
    return [node for node in ast.walk(function.args) if isinstance(node, ast.arg)]


def _has_decorator(function, word):
    return any(word in ast.unparse(decorator) for decorator in function.decorator_list)


def _defined_name(node):
    if isinstance(node, ast.ClassDef | ast.FunctionDef):
        return node.name
    if isinstance(node, ast.Assign):
        return ast.unparse(node.targets[0])
    if isinstance(node, ast.AnnAssign):
        return ast.unparse(node.target)
    return None


def _definitions(body, name):
    """Each statement that defines a name, with its docstring. That of an assignment is the string after it."""
    found = []
    for node, following in itertools.pairwise([*body, None]):
        if _defined_name(node) != name:
            continue
        if isinstance(node, ast.ClassDef | ast.FunctionDef):
            docstring = ast.get_docstring(node)
        else:
            docstring = ast.get_docstring(ast.Module([following], []))
        found.append((node, docstring or ""))
    return found


def _exported(module_name, name):
    """The definitions of a name that a module exports, found by following its imports."""
    module = ast.parse(inspect.getsource(importlib.import_module(module_name)))
    if found := _definitions(module.body, name):
        return found
    for node in ast.walk(module):
        if isinstance(node, ast.ImportFrom):
            for alias in node.names:
                if (alias.asname or alias.name) == name:
                    return _exported(node.module, alias.name)
    raise LookupError(f"{module_name} neither defines nor imports {name}")


def _member(class_node, name):
    """The definitions of a method or a field, or of an attribute that a method assigns."""
    found = _definitions(class_node.body, name)
    for method in class_node.body:
        if isinstance(method, ast.FunctionDef):
            found += _definitions(method.body, f"self.{name}")
    return found


def _entry(package, name, listed_as, definitions):
    docstring = next((text for _, text in definitions if text), "")
    functions = [node for node, _ in definitions if isinstance(node, ast.FunctionDef)]
    if any(_has_decorator(function, "property") for function in functions):
        functions = []
    overloads = [function for function in functions if _has_decorator(function, "overload")]
    return Entry(package, name, listed_as, docstring, overloads or functions)


def entries():
    """Everything that docs/public.txt lists of the library, in order. A constructor is folded into its class."""
    packages = sorted((package.__name__ for package in surface.public_packages()), key=len, reverse=True)
    found = {}
    for line in surface.library_lines():
        path, listed_as = re.fullmatch(r"([\w.]+)(.*)", line).groups()
        package = next(name for name in packages if path.startswith(f"{name}."))
        name = path.removeprefix(f"{package}.")
        owner, _, member = name.partition(".")
        definitions = _exported(package, owner)
        if member:
            definitions = _member(definitions[0][0], member)
        entry = _entry(package, name, listed_as, definitions)
        if member == "__init__":
            class_entry = found[f"{package}.{owner}"]
            class_entry.functions = entry.functions
            class_entry.docstring = f"{class_entry.docstring}\n\n{entry.docstring}".strip()
        else:
            found[path] = entry
    return list(found.values())


def _items(block):
    """The pairs (name, text) under a heading such as `Args:`. An item's later lines are indented further."""
    items = re.split(r"\n {4}(?=\S)", block)[1:]
    return [(name, " ".join(text.split())) for name, _, text in (item.partition(":") for item in items)]


def _prose(text):
    """Text on one line, with the asterisks of A* and 2**31 escaped unless they are in code."""
    return re.sub(r"(`[^`]*`)|\*", lambda found: found[1] or r"\*", " ".join(text.split()))


def _block_as_markdown(block):
    if block.startswith(">>>"):
        return f"```pycon\n{block}\n```"
    section = _SECTION.match(block)
    if not section:
        is_list_or_code = block.startswith(("- ", "| ", "    "))
        return block if is_list_or_code else _prose(block)
    if section[1] in ("Returns", "Yields"):
        return f"**{section[1]}:** {_prose(block[section.end() :])}"
    prefix = "Raises " if section[1] == "Raises" else ""
    return "\n".join(f"- {prefix}`{name}`: {_prose(text)}" for name, text in _items(block))


def _parameters(function):
    """The parts of a signature between its commas, without `self`."""
    arguments = function.args
    positional = [*arguments.posonlyargs, *arguments.args]
    defaults = [None] * (len(positional) - len(arguments.defaults)) + arguments.defaults

    def spelled(argument, default):
        return ast.unparse(argument) + (f" = {ast.unparse(default)}" if default else "")

    parts = list(map(spelled, positional, defaults))
    if arguments.posonlyargs:
        parts.insert(len(arguments.posonlyargs), "/")
    if arguments.vararg:
        parts.append(f"*{ast.unparse(arguments.vararg)}")
    elif arguments.kwonlyargs:
        parts.append("*")
    parts += map(spelled, arguments.kwonlyargs, arguments.kw_defaults)
    if arguments.kwarg:
        parts.append(f"**{ast.unparse(arguments.kwarg)}")
    return [part for part in parts if part not in ("self", "cls")]


def _signature(name, function):
    parameters = _parameters(function)
    returns = "" if function.name == "__init__" else f" -> {ast.unparse(function.returns)}"
    one_line = f"{name}({', '.join(parameters)}){returns}"
    if len(one_line) <= _LINE_LENGTH:
        return one_line
    return "\n".join([f"{name}(", *(f"    {parameter}," for parameter in parameters), f"){returns}"])


def _with_double_quotes(code):
    """`ast.unparse` writes single quotes, which `ruff format` would change in the page's code blocks."""
    return re.sub(r"'([^'\"]*)'", r'"\1"', code)


def _as_markdown(entry):
    owner, _, member = entry.name.partition(".")
    blocks = [_block_as_markdown(block) for block in entry.docstring.split("\n\n") if block]
    if member and not entry.functions:
        # A dataclass's `field(default=0, compare=False)` is shown as its default alone.
        listed_as = re.sub(r"field\(default=([^,)]+).*", r"\1", _with_double_quotes(entry.listed_as))
        return "\n\n".join([f"**`{entry.name}{listed_as}`** — {''.join(blocks[:1])}".rstrip(), *blocks[1:]])
    parts = [f"{'####' if member else '###'} `{entry.name}`"]
    declarations = [_signature(member or owner, function) for function in entry.functions]
    if entry.listed_as.startswith("(") and not declarations:
        declarations = [f"class {owner}{entry.listed_as}"]
    elif entry.listed_as.startswith(" = "):
        declarations = [owner + entry.listed_as]
    if declarations:
        # The manual's tests run every block that is tagged `python`.
        parts.append("\n".join(["```py", *map(_with_double_quotes, declarations), "```"]))
    return "\n\n".join(parts + blocks)


def _fields_first(package_entries):
    """Put each class's fields and properties straight after it, so that none stands under a method's heading."""
    for _, group in itertools.groupby(package_entries, lambda entry: entry.name.partition(".")[0]):
        owner, *members = group
        yield owner
        yield from sorted(members, key=lambda entry: bool(entry.functions))


def page():
    parts = [_HEADING]
    by_package = {package: list(group) for package, group in itertools.groupby(entries(), lambda entry: entry.package)}
    parts.append("\n".join(f"- [`{package}`](#{package.replace('.', '')})" for package in by_package))
    for package, package_entries in by_package.items():
        parts.append(f"## `{package}`")
        parts += map(_as_markdown, _fields_first(package_entries))
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
