import ast

import pytest
from pruning import prune

HELPERS = """
@helper
def for_kernels(): ...

@inlined
def for_a_helper(): ...

@helper
def for_python():
    return for_a_helper()

@helper
def exported(): ...
"""
CALLERS = '''
from helpers import exported, for_kernels, for_python

__all__ = ["exported"]

@kernel
def compiled(count: int) -> int:
    """What it does."""
    return for_kernels()

def plain():
    return for_python()
'''


def test_only_what_python_cannot_reach_is_dropped(tmp_path):
    (tmp_path / "helpers.py").write_text(HELPERS)
    (tmp_path / "callers.py").write_text(CALLERS)
    prune(tmp_path)
    helpers = ast.parse((tmp_path / "helpers.py").read_text())
    assert [function.name for function in helpers.body] == ["for_a_helper", "for_python", "exported"]
    callers = (tmp_path / "callers.py").read_text()
    assert "for_kernels" not in callers and "from helpers import exported, for_python\n" in callers
    assert 'def compiled(count: int) -> int:\n    """What it does."""\n    raise ' in callers


MADE_INTO_KERNELS = '''
@helper
def inner():
    return 1

@helper
def only_compiled(count: int) -> int:
    """What it does."""
    return inner()

@helper
def also_plain():
    return 2

compiled = kernel(only_compiled)
also_compiled = kernel(also_plain)
two = also_plain()
'''


def test_a_helper_that_is_made_a_kernel_keeps_its_body_only_if_python_runs_it(tmp_path):
    (tmp_path / "module.py").write_text(MADE_INTO_KERNELS)
    prune(tmp_path)
    names = {"helper": lambda function: function, "kernel": lambda function: function.__name__}
    exec((tmp_path / "module.py").read_text(), names)
    assert (names["compiled"], names["two"]) == ("only_compiled", 2) and "inner" not in names
    with pytest.raises(NotImplementedError):
        names["only_compiled"](1)
