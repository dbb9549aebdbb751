"""Marks for tests that cannot run everywhere."""

import os
import sys

import pytest

CAN_DRAW_HEADLESS = sys.platform == "linux" and bool(os.environ.get("DISPLAY") or os.environ.get("CI"))

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")
needs_egl = pytest.mark.skipif(not CAN_DRAW_HEADLESS, reason="needs OpenGL through EGL")
