"""Draws all the figures of a panel, layer by layer: marks on the ground, shadows, bodies, bars and heroes."""

from engine.kernels import NONE, helper, inlined, kernel
from game.render.kernels.figures import (
    ABSENT,
    ATTACKER,
    BIN_POINTS,
    DEFENDER,
    FALLEN,
    FEET_BELOW_CELLS,
    HERO,
    MIN_ANIMATED_ZOOM,
    DepthSorter,
    Figures,
    claim_bin,
    interpolated_position,
    sort_by_depth,
)
from game.render.kernels.poses import is_small, put_dying, put_living
from game.render.kernels.sprite_buffer import (
    BAR_SECONDS,
    UNTINTED,
    Art,
    SpriteBuffer,
    View,
    in_view,
    put,
    put_health_bar,
    with_alpha,
    with_alpha_of,
)

MIN_RINGED_ZOOM = 10.0
"""From further off, a ring is too small to show a unit's group."""
_DOT_SIZE_CELLS = 0.85
_MIN_DOT_POINTS = 3.4
"""However far out the view is, a unit's dot is at least this large."""
_DOT_RIM_POINTS = 1.1
_MAX_SHADOWS = 1500
"""With more units than this in view, shadows are left out to save time."""
_MAX_SMALL_SHADOWS = 150
_SHADOW_RIGHT_CELLS = 0.14
"""The sun is at the upper left."""
_MAX_RINGS = 2000
_DYING_SECONDS = 1.1
_SMALL_DYING_SECONDS = 0.6
_GRAVE_SECONDS = 30.0
_MAX_BARS = 10
"""With more wounded in view than this, only about as many of the attackers that were just hit have a bar."""
_MIN_HERO_POINTS = 26.0


@inlined
def _group_tint(art: Art, group: int) -> int:
    return art.no_group_tint if group == NONE else art.group_tints[group % len(art.group_tints)]


@inlined
def _is_zoomed_out(view: View) -> bool:
    return view.zoom < (MIN_RINGED_ZOOM if view.by_group else MIN_ANIMATED_ZOOM)


@helper
def _put_zoomed_out(sheet: SpriteBuffer, art: Art, view: View, figures: Figures, sorter: DepthSorter) -> None:
    """Draw figures as dots of their side's colour, and leave out those that others would hide.

    All the dark rims are drawn first, so that a mob is one shape with one outline.
    """
    size_cells = max(_DOT_SIZE_CELLS, _MIN_DOT_POINTS / view.zoom)
    rim_cells = size_cells + 2 * _DOT_RIM_POINTS / view.zoom
    sorter.occupied_bins[:] = NONE
    count = 0
    for row in range(figures.count):
        x, y = interpolated_position(figures, view, row)
        if figures.pose[row] > FALLEN and in_view(view, x, y) and claim_bin(sorter, view.zoom / BIN_POINTS, x, y):
            sorter.order[count] = row
            count += 1
            put(sheet, art.speck, x, y, rim_cells, rim_cells, with_alpha_of(art.ink, figures.tint[row]), 0.0)
    for row in sorter.order[:count]:
        x, y = interpolated_position(figures, view, row)
        colour = art.attacker_tint if figures.role[row] == ATTACKER else art.defender_tint
        if view.by_group:
            colour = _group_tint(art, figures.group[row])
        put(sheet, art.head, x, y, size_cells, size_cells, with_alpha_of(colour, figures.tint[row]), 0.0)


@kernel
def put_ground_marks(sheet: SpriteBuffer, art: Art, view: View, figures: Figures) -> None:
    """Draw what lies under the units: graves, the defenders' rings and, if groups are shown, the groups' rings."""
    if _is_zoomed_out(view):
        return
    ring_stride = 1 + figures.count // _MAX_RINGS
    for row in range(figures.count):
        x, y = interpolated_position(figures, view, row)
        age = view.seconds - figures.since[row]
        if figures.pose[row] == ABSENT or not in_view(view, x, y):
            continue
        size = figures.size[row]
        if figures.pose[row] == FALLEN:
            alpha = min(2 * age - 1, (_GRAVE_SECONDS - age) / 3)
            if alpha > 0 and not is_small(figures, row):
                put(sheet, art.grave, figures.x[row], figures.y[row], 0.7, 0.7, with_alpha(UNTINTED, alpha), 0.0)
        elif figures.role[row] == DEFENDER:
            put(sheet, art.ring, x, y + FEET_BELOW_CELLS, 1.15 * size, 0.7 * size, art.defender_tint, 0.0)
        elif view.by_group and figures.group[row] != NONE and row % ring_stride == 0:
            tint = _group_tint(art, figures.group[row])
            put(sheet, art.ring, x, y + FEET_BELOW_CELLS, 1.15 * size, 0.7 * size, tint, 0.0)


@helper
def _put_bar(sheet: SpriteBuffer, art: Art, view: View, figures: Figures, row: int) -> None:
    x, y = interpolated_position(figures, view, row)
    size = figures.size[row]
    put_health_bar(sheet, art, x, y + FEET_BELOW_CELLS - 1.25 * size, 0.8 * size, max(figures.health[row], 0.0))


@inlined
def _may_have_bar(figures: Figures, row: int) -> bool:
    return figures.health[row] < 1 and figures.role[row] != HERO and not is_small(figures, row)


@inlined
def _is_freshly_wounded(view: View, figures: Figures, row: int) -> bool:
    return view.seconds - figures.hurt_at[row] < BAR_SECONDS


@helper
def _put_bars(sheet: SpriteBuffer, art: Art, view: View, figures: Figures, sorter: DepthSorter, count: int) -> None:
    """Draw the health bars that matter, among the first `count` figures of the sorter."""
    wounded = 0
    fresh = 0
    for row in sorter.order[:count]:
        if _may_have_bar(figures, row):
            wounded += 1
            fresh += _is_freshly_wounded(view, figures, row)
    shows_all = wounded <= _MAX_BARS or view.shows_every_bar
    stride = 1 + fresh // (_MAX_BARS + 1)
    for row in sorter.order[:count]:
        is_sampled = _is_freshly_wounded(view, figures, row) and row % stride == 0
        if _may_have_bar(figures, row) and (shows_all or is_sampled or figures.role[row] == DEFENDER):
            _put_bar(sheet, art, view, figures, row)


@kernel
def put_figures(sheet: SpriteBuffer, art: Art, view: View, figures: Figures, sorter: DepthSorter) -> None:
    """Draw the shadows, the living from back to front, the dying, and the health bars. Living heroes come later."""
    if _is_zoomed_out(view):
        _put_zoomed_out(sheet, art, view, figures, sorter)
        return
    count = sort_by_depth(view, figures, sorter)
    if count <= _MAX_SHADOWS:
        for row in sorter.order[:count]:
            x, y = interpolated_position(figures, view, row)
            size = figures.size[row]
            if not is_small(figures, row) or count <= _MAX_SMALL_SHADOWS:
                x += _SHADOW_RIGHT_CELLS * size
                tint = with_alpha_of(UNTINTED, figures.tint[row])
                put(
                    sheet,
                    art.shadow,
                    x,
                    y + FEET_BELOW_CELLS,
                    art.shadow_width * size,
                    art.shadow_height * size,
                    tint,
                    0.0,
                )
    for small_pass in (True, False):  # A horde must not hide the units that matter more.
        for row in sorter.order[:count]:
            if is_small(figures, row) == small_pass and figures.role[row] != HERO:
                put_living(sheet, art, view, figures, row)
    for row in range(figures.count):
        if figures.pose[row] == FALLEN and in_view(view, figures.x[row], figures.y[row]):
            dying_seconds = _SMALL_DYING_SECONDS if is_small(figures, row) else _DYING_SECONDS
            progress = max(view.seconds - figures.since[row], 0.0) / dying_seconds
            if progress < 1:
                put_dying(sheet, art, figures, row, progress)
    _put_bars(sheet, art, view, figures, sorter, count)


@kernel
def put_heroes(sheet: SpriteBuffer, art: Art, view: View, figures: Figures) -> None:
    """Draw the living heroes, each on a bright ring and with a health bar, to go on top of the crowd and its dust."""
    for row in range(figures.count):
        if figures.role[row] != HERO or figures.pose[row] <= FALLEN:
            continue
        x, y = interpolated_position(figures, view, row)
        size = max(1.05 * figures.size[row], _MIN_HERO_POINTS / view.zoom)
        put(
            sheet, art.speck, x, y + FEET_BELOW_CELLS, 1.1 * size, 0.72 * size, with_alpha(art.defender_tint, 0.45), 0.0
        )
        put(sheet, art.ring, x, y + FEET_BELOW_CELLS, size, 0.62 * size, art.spark_tint, 0.0)
        put_living(sheet, art, view, figures, row)
        _put_bar(sheet, art, view, figures, row)
