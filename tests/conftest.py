import signal

import pytest

from engine.kernels.preparation import prepare
from engine.planners.registry import planner_names


def pytest_configure(config):
    """Compile every kernel once and on all cores, before the tests' processes each start on their own."""
    if not hasattr(config, "workerinput"):
        prepare("engine", "game").wait()


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Windows share one screen and one pointer, so their tests take turns in one process."""
    for item in items:
        if item.path.parent.name == "game":
            item.add_marker(pytest.mark.xdist_group("screen"))


@pytest.fixture(scope="session", autouse=True)
def _ctrl_c_is_heard():
    """A suite that runs in the background ignores SIGINT, and the programs that it starts would too."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


@pytest.fixture(params=planner_names())
def planner(request):
    """Each planner's name in turn, for what must hold whichever attacks."""
    return request.param
