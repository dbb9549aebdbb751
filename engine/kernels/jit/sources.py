"""What the project's source files say about kernels: where they are, and when one has to be compiled again."""

import functools
import hashlib
import re
from pathlib import Path

_ROOT = Path(__file__).parents[3]
_COMPILER = "engine.kernels.compiler.backend"
_IMPORT = re.compile(r"^from ((?:engine|game|assets_code)[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)
_MAKES_A_KERNEL = re.compile(r"^@kernel$|= kernel\(", re.MULTILINE)


def _file_of(module: str) -> Path:
    path = _ROOT.joinpath(*module.split("."))
    return path / "__init__.py" if path.is_dir() else path.with_suffix(".py")


@functools.cache
def _source(module: str) -> str:
    return _file_of(module).read_text(encoding="utf-8")


def _modules_in(package: str) -> list[str]:
    """A package's modules at any depth, or a module by itself."""
    file = _file_of(package)
    files = sorted(file.parent.rglob("*.py")) if file.name == "__init__.py" else [file]
    names = (".".join(each.relative_to(_ROOT).with_suffix("").parts) for each in files)
    return [name.removesuffix(".__init__") for name in names if all(map(str.isidentifier, name.split(".")))]


def kernel_modules(package: str) -> list[str]:
    """The modules in a package that make a kernel. The source is read, since importing them all would need OpenGL."""
    return [module for module in _modules_in(package) if _MAKES_A_KERNEL.search(_source(module))]


@functools.cache
def _imports(module: str) -> list[str]:
    found = []
    for origin, names in _IMPORT.findall(_source(module)):
        found.append(origin)
        if _file_of(origin).name == "__init__.py":
            submodules = (f"{origin}.{name}" for name in re.findall(r"\b[a-z]\w*", names))
            found += [submodule for submodule in submodules if _file_of(submodule).is_file()]
    return found


@functools.cache
def source_hash(module: str) -> str:
    """A hash of a module's source, of all of the project that it imports at any depth, and of the compiler."""
    modules = [module, _COMPILER]
    for name in modules:
        modules += [imported for imported in _imports(name) if imported not in modules]
    return hashlib.sha256("\0".join(map(_source, modules)).encode()).hexdigest()
