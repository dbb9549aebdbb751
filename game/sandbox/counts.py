"""The counts in a panel's heading: buildings left, units lost and alive, and walls broken."""

from typing import NamedTuple

from imgui_bundle import imgui

from assets_code import palette
from assets_code.palette import Colour
from engine.sim.world import World
from game.ui import icons, widgets
from game.ui.plurals import counted
from game.ui.theme import packed

_GAP = 14


class Count(NamedTuple):
    words: str
    icon: str
    number: int
    colour: Colour = palette.TEXT_DIM


def counts_of(world: World) -> list[Count]:
    """The counts, the most important first. An optional building is not one that is left to destroy."""
    standing = world.site.buildings.required_standing
    alive = world.troops.alive
    lost = world.troops.count - alive
    broken = world.site.walls_destroyed
    counts = [Count(f"{counted(standing, 'building')} left", icons.BUILDING, standing, palette.TEXT)]
    if lost:
        counts.append(Count(f"{lost:,} lost", icons.SKULL, lost, palette.DEATH))
    counts.append(Count(f"{counted(broken, 'wall')} broken", icons.WALL, broken))
    counts.append(Count(counted(alive, "unit"), icons.UNITS, alive))
    return counts


def draw_counts(world: World, left: float, right: float, top: float) -> None:
    """Draw as many counts as fit: in words if there is room, and else as icons with the words in a tooltip."""
    counts = counts_of(world)
    in_words = sum(imgui.calc_text_size(count.words).x + _GAP for count in counts) <= right - left
    imgui.set_cursor_screen_pos((left, top))
    imgui.dummy((max(right - left, 1), imgui.get_font_size()))
    if not in_words:
        widgets.tooltip("\n".join(count.words for count in counts))
    for count in counts:
        text = count.words if in_words else f"{count.icon} {count.number:,}"
        width = imgui.calc_text_size(text).x
        if left + width > right:
            break
        imgui.get_window_draw_list().add_text((left, top), packed(count.colour), text)
        left += width + _GAP
