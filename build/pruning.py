"""Drops from a copy of a package the source that only the compiler reads, since the extension has its machine code.

A kernel keeps its name and its signature. A helper stays if Python code names it, or names a helper that calls it.
Names are compared without their modules, so a doubtful helper stays.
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


def _names_in(nodes: Iterable[ast.AST]) -> Iterator[str]:
    """What this code may refer to. A string counts, for the sake of `__all__` and `getattr`."""
    for node in (part for each in nodes for part in ast.walk(each)):
        match node:
            case ast.Name(id=name) | ast.Attribute(attr=name) | ast.Constant(value=str(name)):
                yield name
            case ast.alias(name=name, asname=str()):
                yield name


def _unused_helpers(modules: Iterable[ast.Module]) -> set[str]:
    helpers: dict[str, list[ast.FunctionDef]] = {}
    run_by_python: list[ast.stmt] = []
    for statement in (each for module in modules for each in module.body):
        if isinstance(statement, ast.FunctionDef) and _is_helper(statement):
            helpers.setdefault(statement.name, []).append(statement)
        elif not (isinstance(statement, ast.FunctionDef) and "kernel" in _decorators(statement)):
            run_by_python.append(statement)
    names = list(_names_in(run_by_python))
    for name in names:
        names += _names_in(helpers.pop(name, []))
    return set(helpers)


def _pruned(source: str, module: ast.Module, unused: set[str]) -> str:
    lines = source.split("\n")
    for statement in reversed(module.body):
        end = statement.end_lineno or statement.lineno
        if isinstance(statement, ast.ImportFrom) and any(each.name in unused for each in statement.names):
            statement.names = [each for each in statement.names if each.name not in unused]
            lines[statement.lineno - 1 : end] = [ast.unparse(statement)] if statement.names else []
        elif isinstance(statement, ast.FunctionDef) and "kernel" in _decorators(statement):
            code = statement.body[1:] if ast.get_docstring(statement) else statement.body
            lines[code[0].lineno - 1 : end] = [_KERNEL_BODY]
        elif isinstance(statement, ast.FunctionDef) and statement.name in unused and _is_helper(statement):
            blank_lines_after = 2 if not any(lines[end : end + 2]) else 0
            del lines[statement.decorator_list[0].lineno - 1 : end + blank_lines_after]
    return "\n".join(lines)


def prune(package: Path) -> None:
    """Rewrite the package's files. No code outside it may call its helpers, but for those that it exports."""
    sources = {file: file.read_text("utf-8") for file in package.rglob("*.py")}
    modules = {file: ast.parse(source) for file, source in sources.items()}
    unused = _unused_helpers(modules.values())
    for file, source in sources.items():
        file.write_bytes(_pruned(source, modules[file], unused).encode())
