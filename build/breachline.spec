# PyInstaller's entry point. Run package.py, which first makes the files that this needs.
import sys

sys.path.insert(0, SPECPATH)
import recipe

found = Analysis(
    ["launcher.py"],
    pathex=[str(recipe.ROOT)],
    hiddenimports=recipe.hidden_modules(),
    excludes=recipe.EXCLUDED_MODULES,
    # The kernel cache is keyed on the source of the engine and the game.
    module_collection_mode={"engine": "pyz+py", "game": "pyz+py"},
)
found.pure[:] = [entry for entry in found.pure if recipe.wanted_module(entry[0])]
windows = {"icon": str(recipe.WORK / "icon.ico"), "hide_console": "hide-early"} if sys.platform == "win32" else {}
program = EXE(
    PYZ(found.pure),
    found.scripts,
    [("X utf8", None, "OPTION")],
    exclude_binaries=True,
    name="breachline",
    console=True,
    **windows,
)
COLLECT(program, recipe.trimmed(found.binaries + found.datas, recipe.data_files()), name="breachline")
