"""Drops from a copy of a package the source that only the compiler reads, since the extension has its machine code.

A kernel keeps its name and its signature, and so does a helper that is made into one by `name = kernel(helper)`. Any
other helper stays only if Python code names it, or names a helper that calls it. Names are compared without their
modules, so a doubtful helper stays.
"""

import ast
from collections.abc import Iterable, Iterator
from pathlib import Path

_HELPER_DECORATORS = {"helper", "inlined"}
_KERNEL_BODY = '    raise NotImplementedError("the extension holds this kernel")'


def _decorators(function: ast.FunctionDef) -> set[str]:
    return {ast.unparse(decorator) for decorator in function.decorator_list}


def _is_helper(function: ast.FunctionDef) -> bool:
    return not _decorators(function).isdisjoint(_HELPER_DECORATORS)


def _helper_made_a_kernel(statement: ast.stmt) -> str | None:
    """The helper's name, if the statement is `name = kernel(helper)`."""
    match statement:
        case ast.Assign(value=ast.Call(func=ast.Name(id="kernel"), args=[ast.Name(id=name)])):
            return name
    return None


def _is_kernel(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.FunctionDef) and "kernel" in _decorators(statement)


def _names_in(nodes: Iterable[ast.AST]) -> Iterator[str]:
    """What this code may refer to. A string counts, for the sake of `__all__` and `getattr`."""
    for node in (part for each in nodes for part in ast.walk(each)):
        match node:
            case ast.Name(id=name) | ast.Attribute(attr=name) | ast.Constant(value=str(name)):
                yield name
            case ast.alias(name=name, asname=str()):
                yield name


def _helpers_that_python_never_runs(statements: Iterable[ast.stmt]) -> set[str]:
    helpers: dict[str, list[ast.FunctionDef]] = {}
    run_by_python: list[ast.stmt] = []
    for statement in statements:
        if isinstance(statement, ast.FunctionDef) and _is_helper(statement):
            helpers.setdefault(statement.name, []).append(statement)
        elif not (_is_kernel(statement) or _helper_made_a_kernel(statement)):
            run_by_python.append(statement)
    names = list(_names_in(run_by_python))
    for name in names:
        names += _names_in(helpers.pop(name, []))
    return set(helpers)


def _pruned(source: str, module: ast.Module, unused: set[str], emptied: set[str]) -> str:
    """The source without the helpers in `unused`, and without the bodies of kernels and of the helpers in `emptied`."""
    lines = source.split("\n")
    for statement in reversed(module.body):
        end = statement.end_lineno or statement.lineno
        if isinstance(statement, ast.ImportFrom) and any(each.name in unused for each in statement.names):
            statement.names = [each for each in statement.names if each.name not in unused]
            lines[statement.lineno - 1 : end] = [ast.unparse(statement)] if statement.names else []
        elif not isinstance(statement, ast.FunctionDef):
            continue
        elif _is_kernel(statement) or (statement.name in emptied and _is_helper(statement)):
            code = statement.body[1:] if ast.get_docstring(statement) else statement.body
            lines[code[0].lineno - 1 : end] = [_KERNEL_BODY]
        elif statement.name in unused and _is_helper(statement):
            blank_lines_after = 2 if not any(lines[end : end + 2]) else 0
            del lines[statement.decorator_list[0].lineno - 1 : end + blank_lines_after]
    return "\n".join(lines)


def prune(package: Path) -> None:
    """Rewrite the package's files. No code outside it may call its helpers, but for those that it exports."""
    sources = {file: file.read_text("utf-8") for file in package.rglob("*.py")}
    modules = {file: ast.parse(source) for file, source in sources.items()}
    statements = [statement for module in modules.values() for statement in module.body]
    never_run = _helpers_that_python_never_runs(statements)
    emptied = never_run.intersection(map(_helper_made_a_kernel, statements))
    for file, source in sources.items():
        file.write_bytes(_pruned(source, modules[file], never_run - emptied, emptied).encode())
