# PyInstaller's entry point. Run package.py, which first makes the files that this needs.
import sys

sys.path.insert(0, SPECPATH)
import recipe

found = Analysis(["launcher.py"], hiddenimports=recipe.hidden_modules(), excludes=recipe.EXCLUDED_MODULES)
found.pure[:] = [entry for entry in found.pure if recipe.wanted_module(entry[0])]
modules = PYZ(found.pure)
programs = [
    EXE(modules, found.scripts, [("X utf8", None, "OPTION")], exclude_binaries=True, **options)
    for options in recipe.programs()
]
COLLECT(*programs, recipe.trimmed(found.binaries + found.datas, recipe.data_files()), name="breachline")
