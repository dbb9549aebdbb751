import pytest

from engine.planners.registry import planner_names


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Windows share one screen and one pointer, so their tests take turns in one process."""
    for item in items:
        if item.path.parent.name == "game":
            item.add_marker(pytest.mark.xdist_group("screen"))


@pytest.fixture(params=planner_names())
def planner(request):
    """Each planner's name in turn, for what must hold whichever attacks."""
    return request.param
