"""What Siege says."""

from engine.siege import rules
from engine.siege.campaign import Campaign
from engine.siege.wave_preview import WavePreview
from engine.sim.events import Event
from game.ui.words import counted

LEVELS = {
    "easy": "Slow, short-sighted and timid. They go round walls if they can, and else break the nearest.",
    "normal": "Squads weigh every wall against the way round, and gang up on your weakest defender.",
    "hard": "One mind plans the whole assault. It keeps out of your fire, silences cannons and attacks in pincers.",
}
ENDINGS = {
    "won": ("Victory", "The last wave has broken on your walls."),
    "base fell": ("Defeat", "Your base has fallen."),
    "commander fell": ("Defeat", "Your Commander has fallen."),
}
RULES = (
    f"Hold {len(rules.WAVES)} waves. You lose if the base or the Commander falls.",
    "Between waves, spend gold on walls, cannons and repairs. The red trails show what the next wave would do "
    "if your squad stayed out of it, and a cross marks what it would bring down.",
    "In a wave, click to move the Commander. His archers shoot over walls, but only while they stand still. "
    "Nobody can pass through a wall, so choose which side he starts on.",
    f"A blow from behind does {rules.BACKSTAB:g} times the damage. An enemy below {rules.RETREAT_BELOW:.0%} "
    "retreats once, binds its wounds and comes back.",
)
FIRST_HINT = "Drag a ring of wall round your base, put cannons inside it, and press Space."


def clock(seconds: float) -> str:
    return f"{int(seconds) // 60}:{int(seconds) % 60:02}"


def coming(game: Campaign) -> str:
    counts = zip(rules.ENEMIES, rules.WAVES[game.wave], strict=False)
    return ", ".join(f"{count} {name}" for name, count in counts if count)


def forecast(preview: WavePreview | None) -> str:
    if preview is None or not preview.finished:
        return "Scouting the next wave…"
    walls, guns = (preview.fallen(event) for event in (Event.WALL_FELL, Event.BUILDING_FELL))
    deeds = [f"break in at {clock(walls[0][0])}"] if walls else []
    deeds += [f"wreck {counted(len(guns), 'building')}"] if guns else []
    if preview.reaches_base:
        deeds.append(f"reach the base at {clock(preview.fight.seconds)}, {preview.fight.world.troops.alive} strong")
    else:
        deeds.append("never reach the base")
    return f"Without your squad, they would {', '.join(deeds[:-1])}{' and ' * (len(deeds) > 1)}{deeds[-1]}."
