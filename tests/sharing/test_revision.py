"""A code says which revision of the battles made it, so battles may not change while that number stays."""

import pytest

from engine.sharing.model import BATTLE_REVISION
from tests.support import revisions

ADVICE = (
    "Battles go otherwise than recorded. If that is meant, raise BATTLE_REVISION in engine/sharing/model.py, "
    "and run: uv run python -m tests.support.revisions"
)


@pytest.mark.parametrize("attacker", revisions.attackers())
def test_battles_go_as_recorded_for_this_revision(attacker):
    recorded = revisions.recorded()
    assert (recorded["revision"], recorded[attacker]) == (BATTLE_REVISION, revisions.hashes_of(attacker)), ADVICE
