"""`engine` imports its modules and its extension by name, and reads the ready maps from files."""

from PyInstaller.utils.hooks import collect_data_files, collect_submodules

# The benchmarks would bring in whichever peers are installed.
hiddenimports = collect_submodules("engine", lambda name: not name.startswith(("engine.analysis", "engine._")))
datas = collect_data_files("engine", includes=["**/*.toml"])
