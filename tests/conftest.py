import pytest

from engine.planners.registry import planner_names


@pytest.fixture(params=planner_names())
def planner(request):
    """Each planner's name in turn, for what must hold whichever attacks."""
    return request.param
