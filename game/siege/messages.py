"""The longer texts that Siege shows to the player."""

import math

from engine.siege import rules
from engine.siege.campaign import Campaign
from engine.siege.debrief import Debrief
from engine.siege.wave_preview import WavePreview
from engine.sim.events import Event
from game.ui.plurals import counted

LEVEL_DESCRIPTIONS = {
    "easy": "Fewer, and slow to think. They go round walls if they can, and else break the nearest.",
    "normal": "Squads weigh every wall against the way round, and gang up on your weakest defender.",
    "hard": "More of them, under one mind. It keeps out of your fire, silences guns and attacks in pincers.",
}
ENDINGS = {
    "won": ("Victory", "The last wave has broken on your walls."),
    "base fell": ("Defeat", "Your base has fallen."),
}
HELP_PARAGRAPHS = (
    "Keep your base standing. The attacker is clever and honest: it takes the way that costs it least, so you win by "
    "shaping where it wants to go. Guns are frail, and need walls to keep the horde off. Each gold mine that survives "
    "a wave pays you.",
    "While you build, the red trails show what the next wave would do if your squad stayed out of it, and a cross "
    "marks what it would bring down.",
    "In a wave, click to move the Commander. His archers shoot over walls while they stand still, and gates open for "
    f"them all. If he falls, he returns after {rules.COMMANDER_RETURN_SECONDS} s. What the squad slays scores double.",
)
BUILD_HINT = "Drag a wide ring of wall round your base, put guns well inside it, and press Space."
WAVE_HINT = "Click to move the Commander. Q, W and E are his abilities."
NO_RECORD = "The game will then set no record."
_WORTH_TELLING_SECONDS = 0.5


def minutes_and_seconds(seconds: float) -> str:
    minutes, whole_seconds = divmod(int(seconds), 60)
    return f"{minutes}:{whole_seconds:02}"


def level_and_seed(campaign: Campaign) -> str:
    return f"{campaign.level.capitalize()}  ·  seed {campaign.seed}"


def preview_summary(preview: WavePreview | None) -> str:
    """One sentence on what the enemies achieved in the preview."""
    if preview is None or not preview.finished:
        return "Scouting the next wave…"
    fight = preview.fight
    clauses = []
    if walls := fight.falls(Event.WALL_FELL):
        first_breach_seconds, _ = walls[0]
        clauses.append(f"break in at {minutes_and_seconds(first_breach_seconds)}")
    if buildings := fight.falls(Event.BUILDING_FELL):
        clauses.append(f"wreck {counted(len(buildings), 'building')}")
    if preview.reaches_base:
        ending = f"reach the base at {minutes_and_seconds(fight.seconds)}, {fight.world.troops.alive} strong"
    else:
        ending = "never reach the base"
    if clauses:
        ending = f"{', '.join(clauses)} and {ending}"
    return f"Without your squad, they would {ending}."


def where_they_came_in(debrief: Debrief | None) -> str:
    if debrief is None:
        return "They met no wall."
    if debrief.how == "was held":
        verdict = "It held." if debrief.fell_at_seconds is None else "It fell, but hardly any got through."
        return f"They went for the {debrief.place}. {verdict}"
    when = "" if debrief.fell_at_seconds is None else f" at {minutes_and_seconds(debrief.fell_at_seconds)}"
    return f"They {debrief.how} through the {debrief.place}{when}."


def why_they_came_there(debrief: Debrief | None, level: str) -> str:
    """It claims a reason only if the figures bear it out."""
    if debrief is None:
        return "So they took the shortest walk to what they wanted."
    noun = debrief.place.split()[-1]
    saved = debrief.saved_seconds
    if saved == math.inf:
        return "There was no other way to the base."
    if saved >= _WORTH_TELLING_SECONDS:
        return f"This {noun} saved them {saved:.1f} s over the next best way in."
    if not debrief.was_planned:
        return "It was not their plan. Their way was crowded, so those who were held up struck the nearest wall."
    is_about_as_quick = saved > -_WORTH_TELLING_SECONDS
    comparison = "Another way was about as quick" if is_about_as_quick else f"Another way was {-saved:.1f} s quicker"
    if level == "hard" and debrief.fire_dps < debrief.other_fire_dps:
        fire = f"{debrief.other_fire_dps:.0f} damage a second against {debrief.fire_dps:.0f}"
        return f"{comparison}, but under more fire: {fire}."
    if is_about_as_quick:
        return f"{comparison}, so this part is no weaker than the rest."
    if level == "hard":
        return f"{comparison}. They misjudged it."
    return f"{comparison} to the base, but they go for whatever building is at hand."
