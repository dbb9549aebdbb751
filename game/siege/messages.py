"""The longer texts that Siege shows to the player."""

from engine.siege import rules
from engine.siege.campaign import Campaign
from engine.siege.wave_preview import WavePreview
from engine.siege.waves import WAVES
from engine.sim.events import Event
from game.ui.plurals import counted

LEVEL_DESCRIPTIONS = {
    "easy": "Slow, short-sighted and timid. They go round walls if they can, and else break the nearest.",
    "normal": "Squads weigh every wall against the way round, and gang up on your weakest defender.",
    "hard": "One mind plans the whole assault. It keeps out of your fire, silences cannons and attacks in pincers.",
}
ENDINGS = {
    "won": ("Victory", "The last wave has broken on your walls."),
    "base fell": ("Defeat", "Your base has fallen."),
    "commander fell": ("Defeat", "Your Commander has fallen."),
}
HELP_PARAGRAPHS = (
    f"Hold {len(WAVES)} waves. You lose if the base or the Commander falls.",
    "Between waves, spend gold on walls, cannons and repairs. The red trails show what the next wave would do "
    "if your squad stayed out of it, and a cross marks what it would bring down.",
    "In a wave, click to move the Commander. His archers shoot over walls, but only while they stand still. "
    "Nobody can pass through a wall, so choose which side he starts on.",
    f"A blow from behind does {rules.BACKSTAB_MULTIPLIER:g} times the damage. "
    f"An enemy below {rules.RETREAT_BELOW_HEALTH:.0%} retreats once, binds its wounds and comes back.",
)
BUILD_HINT = "Drag a ring of wall round your base, put cannons inside it, and press Space."
WAVE_HINT = "Click to move the Commander. His archers shoot while they stand still."
COMMANDER_WARNING = "The Commander is badly hurt. Get him away!"


def minutes_and_seconds(seconds: float) -> str:
    minutes, whole_seconds = divmod(int(seconds), 60)
    return f"{minutes}:{whole_seconds:02}"


def level_and_seed(campaign: Campaign) -> str:
    return f"{campaign.level.capitalize()}  ·  seed {campaign.seed}"


def next_wave(campaign: Campaign) -> str:
    """The enemies of the next wave, as in "3 fast, 5 balanced"."""
    return ", ".join(f"{count} {name}" for name, count in WAVES[campaign.wave].items())


def preview_summary(preview: WavePreview | None) -> str:
    """One sentence on what the enemies achieved in the preview."""
    if preview is None or not preview.finished:
        return "Scouting the next wave…"
    clauses = []
    if walls := preview.destroyed(Event.WALL_FELL):
        first_breach_seconds, _ = walls[0]
        clauses.append(f"break in at {minutes_and_seconds(first_breach_seconds)}")
    if buildings := preview.destroyed(Event.BUILDING_FELL):
        clauses.append(f"wreck {counted(len(buildings), 'building')}")
    if preview.reaches_base:
        fight = preview.fight
        ending = f"reach the base at {minutes_and_seconds(fight.seconds)}, {fight.world.troops.alive} strong"
    else:
        ending = "never reach the base"
    if clauses:
        ending = f"{', '.join(clauses)} and {ending}"
    return f"Without your squad, they would {ending}."
