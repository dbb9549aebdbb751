"""The licences of everything that the executable carries, read from the installed libraries."""

import importlib.metadata
import re
import sys
import sysconfig
from importlib.metadata import Distribution
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

_LICENCE_FILE = re.compile(r"(LICEN[CS]E|COPYING|NOTICE)", re.IGNORECASE)
_RULE = "=" * 100


def dependencies(project: str) -> dict[str, Distribution]:
    """All that the project needs on this system, at any depth."""
    found: dict[str, Distribution] = {}
    queue = [importlib.metadata.distribution(project)]
    for distribution in queue:
        for needed in map(Requirement, distribution.requires or ()):
            name = canonicalize_name(needed.name)
            if name not in found and (needed.marker is None or needed.marker.evaluate({"extra": ""})):
                found[name] = importlib.metadata.distribution(name)
                queue.append(found[name])
    return dict(sorted(found.items()))


def _licence(distribution: Distribution) -> str:
    """Its licence files or, if its wheel has none, what its metadata says."""
    files = [file for file in distribution.files or () if file.parts[0].endswith(".dist-info")]
    if texts := [file.read_text("utf-8") for file in files if _LICENCE_FILE.search("/".join(file.parts[1:]))]:
        return "\n\n".join(texts)
    fields = distribution.metadata
    stated = [*fields.get_all("License", []), *fields.get_all("License-Expression", [])]
    stated += [line for line in fields.get_all("Classifier", []) if line.startswith("License")]
    if not stated:
        raise LookupError(f"{distribution.name} states no licence")
    return "\n".join([*stated, *fields.get_all("Author-email", []), *fields.get_all("Project-URL", [])])


def _kept_licences(distribution: Distribution) -> str:
    """What its wheel leaves out, kept here from its source distribution."""
    files = Path(__file__).with_name("licences").glob(f"{canonicalize_name(distribution.name)}-[0-9]*.txt")
    return "".join(f"\n\n{file.read_text('utf-8')}" for file in files)


def _python_licence() -> str:
    folder = Path(sys.base_prefix if sys.platform == "win32" else sysconfig.get_path("stdlib"))
    return next(folder.glob("LICENSE*.txt")).read_text("utf-8")  # conda-forge calls it LICENSE_PYTHON.txt


def _libffi_licence() -> dict[str, str]:
    """On Debian and Ubuntu, Python may use the system's libffi, which then travels with it."""
    if sys.platform != "linux":
        return {}
    return {file.parent.name: file.read_text("utf-8") for file in Path("/usr/share/doc").glob("libffi[0-9]*/copyright")}


def _runtime_licences() -> dict[str, str]:
    """Those of the libraries that come with the Windows Python, which wine.py puts beside it."""
    return {file.stem: file.read_text("utf-8") for file in sorted(Path(sys.base_prefix, "licences").glob("*.txt"))}


def _font_licences() -> dict[str, str]:
    fonts = Path(str(importlib.metadata.distribution("imgui-bundle").locate_file("imgui_bundle/assets/fonts")))
    # Font Awesome comes with no copy of its licence; another font's copy has the same terms below its heading.
    _, terms = (fonts / "Inconsolata-LICENSE-OFL.txt").read_text("utf-8").split("\n", 1)
    return {
        "Roboto": (fonts / "Roboto" / "LICENSE.txt").read_text("utf-8"),
        "Font Awesome 6 Free": f"Copyright Fonticons, Inc. (https://fontawesome.com)\n{terms}",
    }


def notices() -> str:
    libraries = [*dependencies("breachline").values(), importlib.metadata.distribution("pyinstaller")]
    sections = {
        f"Python {sys.version.split()[0]}": _python_licence(),
        **{f"{library.name} {library.version}": _licence(library) + _kept_licences(library) for library in libraries},
        **_libffi_licence(),
        **_runtime_licences(),
        **_font_licences(),
    }
    body = "".join(f"\n{_RULE}\n{title}\n{_RULE}\n\n{text.strip()}\n" for title, text in sections.items())
    return f"Breachline is built with the following software and fonts, each under its own licence.\n{body}"
