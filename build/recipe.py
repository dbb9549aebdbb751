"""What goes into the executable's folder, and what stays out."""

import importlib.metadata
import importlib.util
import re
import sys
from pathlib import Path
from typing import Any, TypeAlias

from folders import VERSION, WORK

EXTRAS = WORK / sys.platform / "extras"
"""Files made for this build, laid out as they are in the bundle."""
ICON = EXTRAS.with_name("icon.ico")

Entry: TypeAlias = tuple[str, str, str]
"""PyInstaller's record of a file: its name in the bundle, its source and its kind."""

_PACKAGES = ("engine", "game", "assets_code")
_CODE_SUFFIXES = (".py", ".pyc", ".so", ".pyd")
_FONTS = ("Roboto/Roboto-Regular.ttf", "Roboto/Roboto-Bold.ttf", "Font_Awesome_6_Free-Solid-900.otf")

EXCLUDED_MODULES = [
    *("scipy", "tcod", "dijkstra3d", "pyastar2d", "imageio"),  # the benchmark's peers
    *("pytest", "_pytest", "hypothesis", "mypy", "setuptools", "pkg_resources", "distutils"),
    *("IPython", "matplotlib", "tkinter", "pygame", "glfw", "pydoc_data"),
    *("ssl", "_ssl", "_hashlib", "sqlite3", "readline", "curses", "_bz2", "_lzma", "_uuid"),  # each brings a library
    "OpenGL",  # imgui-bundle's own back ends
    # Decoders for files that the game never opens. Looking for their libraries would slow the start.
    *("pyglet.media.codecs.ffmpeg_lib", "pyglet.media.codecs.gstreamer", "pyglet.image.codecs.gdkpixbuf2"),
    *("PIL._avif", "PIL._webp", "PIL._imagingcms", "PIL._imagingtk"),
    *("numpy.f2py", "arcade.examples", "imgui_bundle.demos_python"),
]

_UNWANTED = re.compile(
    r"arcade/VERSION/.*"  # arcade's hook puts it one folder too deep
    r"|arcade/resources/system/(fonts|gui_basic_assets)/.*"
    r"|arcade/lib/.*"  # FFmpeg
    r"|ucrtbase\.dll|api-ms-win-.*"  # part of Windows since 10
    r"|_chipmunk\..*"  # a second copy of pymunk/_chipmunk
)
_SYSTEM_LIBRARY = re.compile(r"(/usr)?/lib(64)?/.*/?lib(?!python|ffi)[^/]*\.so[.\d]*")


def programs() -> list[dict[str, Any]]:
    """PyInstaller's options for each program in the folder.

    Windows opens a console for one kind of program, and its shells do not wait for the other. So it gets one of each.
    """
    if sys.platform != "win32":
        return [{"name": "breachline"}]
    return [
        {"name": name, "console": console, "icon": str(ICON), "version": _version_resource(name)}
        for name, console in (("breachline", False), ("breachline-cli", True))
    ]


def _version_resource(program: str) -> Any:
    """What Windows shows under a program's properties."""
    from PyInstaller.utils.win32 import versioninfo

    numbers = (*map(int, VERSION.split(".")), 0)
    fields = {
        "ProductName": "Breachline",
        "FileDescription": "Breachline",
        "ProductVersion": VERSION,
        "FileVersion": VERSION,
        "OriginalFilename": f"{program}.exe",
    }
    english = 0x0409
    unicode = 0x04B0
    strings = [versioninfo.StringStruct(name, text) for name, text in fields.items()]
    return versioninfo.VSVersionInfo(
        versioninfo.FixedFileInfo(numbers, numbers),
        [
            versioninfo.StringFileInfo([versioninfo.StringTable(f"{english:04X}{unicode:04X}", strings)]),
            versioninfo.VarFileInfo([versioninfo.VarStruct("Translation", [english, unicode])]),
        ],
    )


def _folder_of(package: str) -> Path:
    found = importlib.util.find_spec(package)
    assert found and found.origin
    return Path(found.origin).parent


def own_modules() -> list[str]:
    """All of them, so that it does not matter how or when each is imported."""
    folders = map(_folder_of, _PACKAGES)
    files = (file.relative_to(folder.parent) for folder in folders for file in folder.rglob("*.py"))
    names = (".".join(file.with_suffix("").parts).removesuffix(".__init__") for file in files)
    return sorted(name for name in names if not name.startswith("engine._pyinstaller"))


def hidden_modules() -> list[str]:
    imported_from_c = ["_cffi_backend"]
    return [*own_modules(), *imported_from_c]


def _installed(distribution: str, name: str) -> Entry:
    return name, str(importlib.metadata.distribution(distribution).locate_file(name)), "DATA"


def _data_in(folder: Path, base: Path) -> list[Entry]:
    files = (file for file in folder.rglob("*") if file.is_file() and file.suffix not in _CODE_SUFFIXES)
    return [(file.relative_to(base).as_posix(), str(file), "DATA") for file in files]


def data_files() -> list[Entry]:
    return [
        *(entry for package in _PACKAGES for entry in _data_in(_folder_of(package), _folder_of(package).parent)),
        *_data_in(EXTRAS, EXTRAS),
        *(_installed("imgui-bundle", f"imgui_bundle/assets/fonts/{font}") for font in _FONTS),
        _installed("arcade", "arcade/VERSION"),
    ]


def wanted(entry: Entry) -> bool:
    """The system's C++, X11 and font libraries stay out: a player's OpenGL driver fails to load beside older ones."""
    name = Path(entry[0])
    source = Path(entry[1])
    from_system = len(name.parts) == 1 and _SYSTEM_LIBRARY.fullmatch(source.as_posix())
    return not (from_system or _UNWANTED.fullmatch(name.as_posix()))


def wanted_module(name: str) -> bool:
    """Pygments comes with rich, which colours only Python here, and brings some 250 other languages."""
    return not re.fullmatch(r"pygments\.lexers\.(?!python$|special$|_mapping$).*", name)


def trimmed(found: list[Entry], added: list[Entry]) -> list[Entry]:
    """What PyInstaller found, less what is unwanted; an added file replaces a found one of its name."""
    return list({Path(entry[0]): entry for entry in [*filter(wanted, found), *added]}.values())
