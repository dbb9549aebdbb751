"""What goes into the executable's folder, and what stays out."""

import importlib.metadata
import re
import sys
from pathlib import Path
from typing import TypeAlias

ROOT = Path(__file__).resolve().parents[1]
DIST = ROOT / "dist"
WORK = DIST / "work"
EXTRAS = WORK / "extras"
"""Files made for this build, laid out as they are in the bundle."""

Entry: TypeAlias = tuple[str, str, str]
"""PyInstaller's record of a file: its name in the bundle, its source and its kind."""

_PACKAGES = ("engine", "game", "assets_code")
_FONTS = ("Roboto/Roboto-Regular.ttf", "Roboto/Roboto-Bold.ttf", "Font_Awesome_6_Free-Solid-900.otf")

EXCLUDED_MODULES = [
    *("scipy", "tcod", "dijkstra3d", "pyastar2d", "imageio"),  # the benchmark's peers
    *("pytest", "_pytest", "hypothesis", "mypy", "setuptools", "pkg_resources", "distutils"),
    *("IPython", "matplotlib", "tkinter", "pygame", "glfw", "pydoc_data"),
    *("ssl", "_ssl", "_hashlib", "sqlite3", "readline", "curses", "_bz2", "_lzma", "_uuid"),  # each brings a library
    *("PIL._avif", "PIL._webp", "PIL._imagingcms", "PIL._imagingtk"),
    *("numba.cuda", "numba.pycc", "numba.tests", "numba.np.ufunc.omppool", "numba.np.ufunc.tbbpool", "numpy.f2py"),
    *("arcade.examples", "imgui_bundle.demos_python"),
]

_UNWANTED = re.compile(
    r"arcade/VERSION/.*"  # arcade's hook puts it one folder too deep
    r"|arcade/resources/system/(fonts|gui_basic_assets)/.*"
    r"|arcade/lib/.*"  # FFmpeg
    r"|OpenGL/DLLS/.*"  # GLUT
    r"|_chipmunk\..*"  # a second copy of pymunk/_chipmunk
)
_SYSTEM_LIBRARY = re.compile(r"(/usr)?/lib(64)?/.*/?lib(?!python|ffi)[^/]*\.so[.\d]*")


def own_modules() -> list[str]:
    """All of them, so that it does not matter how or when each is imported."""
    files = (file.relative_to(ROOT) for package in _PACKAGES for file in (ROOT / package).rglob("*.py"))
    return sorted(".".join(file.with_suffix("").parts).removesuffix(".__init__") for file in files)


def source_file(module: str) -> Path:
    path = ROOT.joinpath(*module.split("."))
    return path / "__init__.py" if path.is_dir() else path.with_suffix(".py")


def hidden_modules() -> list[str]:
    platforms = ["OpenGL.platform.glx", "OpenGL.platform.egl"] if sys.platform == "linux" else []
    imported_from_c = ["_cffi_backend", "numba._devicearray"]
    return [*own_modules(), *platforms, *imported_from_c]


def _installed(distribution: str, name: str) -> Entry:
    return name, str(importlib.metadata.distribution(distribution).locate_file(name)), "DATA"


def _data_in(folder: Path, base: Path) -> list[Entry]:
    files = (file for file in folder.rglob("*") if file.is_file() and file.suffix not in (".py", ".pyc"))
    return [(file.relative_to(base).as_posix(), str(file), "DATA") for file in files]


def data_files() -> list[Entry]:
    return [
        *(entry for package in _PACKAGES for entry in _data_in(ROOT / package, ROOT)),
        *_data_in(EXTRAS, EXTRAS),
        *(_installed("imgui-bundle", f"imgui_bundle/assets/fonts/{font}") for font in _FONTS),
        _installed("arcade", "arcade/VERSION"),
    ]


def wanted(entry: Entry) -> bool:
    """The system's C++, X11 and font libraries stay out: a player's OpenGL driver fails to load beside older ones."""
    name, source = Path(entry[0]), Path(entry[1])
    from_system = len(name.parts) == 1 and _SYSTEM_LIBRARY.fullmatch(source.as_posix())
    return not (from_system or _UNWANTED.fullmatch(name.as_posix()))


def wanted_module(name: str) -> bool:
    """Pygments comes with rich, which colours only Python here, and brings some 250 other languages."""
    return not re.fullmatch(r"pygments\.lexers\.(?!python$|special$|_mapping$).*", name)


def trimmed(found: list[Entry], added: list[Entry]) -> list[Entry]:
    """What PyInstaller found, less what is unwanted; an added file replaces a found one of its name."""
    return list({Path(entry[0]): entry for entry in [*filter(wanted, found), *added]}.values())
