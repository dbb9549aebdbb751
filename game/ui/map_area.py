"""Handles the pointer on a map. In every tab the wheel zooms, and a drag with the right or middle button pans."""

from typing import NamedTuple

from imgui_bundle import imgui

from game.render.camera import Box, Camera

_ZOOM_PER_NOTCH = 1.2
_ANY_BUTTON = int(
    imgui.ButtonFlags_.mouse_button_left
    | imgui.ButtonFlags_.mouse_button_right
    | imgui.ButtonFlags_.mouse_button_middle
)


class Pointer(NamedTuple):
    """The state of the pointer on a map in this frame."""

    place: tuple[float, float]
    """The position on the map, in cells. It may be outside the map."""
    pressed: bool
    """The left button went down in this frame."""
    held: bool
    """The left button went down in this area, and is still down."""
    released: bool
    panning: bool


def map_area(name: str, box: Box, camera: Camera) -> Pointer | None:
    """Make a box take the pointer's input, and pan and zoom the camera. Returns None while the pointer is elsewhere."""
    imgui.set_cursor_screen_pos(box[:2])
    imgui.invisible_button(name, box[2:], _ANY_BUTTON)
    hovered = imgui.is_item_hovered()
    active = imgui.is_item_active()
    released = imgui.is_item_deactivated()
    if not (hovered or active or released):
        return None
    io = imgui.get_io()
    just_activated = imgui.is_item_activated()
    place = camera.to_map(box, io.mouse_pos.x, io.mouse_pos.y)
    if hovered and io.mouse_wheel:
        camera.zoom_by(_ZOOM_PER_NOTCH**io.mouse_wheel, place)
    panning = active and (imgui.is_mouse_down(1) or imgui.is_mouse_down(2))
    if panning and not just_activated:
        camera.pan(io.mouse_delta.x, io.mouse_delta.y)
    held = active and not panning
    return Pointer(place, held and just_activated, held, released, panning)
