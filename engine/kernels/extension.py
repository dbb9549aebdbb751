"""The extension that holds every kernel ready-made. The wheels and the executable have one, and a clone has none."""

import importlib
import importlib.util

EXTENSION_NAME = "engine.kernels._compiled"
EXTENSION = importlib.import_module(EXTENSION_NAME) if importlib.util.find_spec(EXTENSION_NAME) else None
