"""The dialogs that ask for numbers and names: a map's size, its title, its layers, a new type, and one target."""

from collections.abc import Callable, Sequence

from imgui_bundle import imgui
from msgspec.structs import replace

from assets_code import palette
from engine.scenario import Scenario, ScenarioError, editing, limits
from engine.scenario.editing import Cell
from engine.scenario.importers import Options
from game.sandbox.session import Session
from game.sandbox.tools import BUILD, Tools
from game.ui import widgets
from game.ui.dialogs import Dialogs, entered


def _form(
    dialogs: Dialogs, title: str, confirm_label: str, fields: Callable[[], None], accept: Callable[[], object]
) -> None:
    """Open a dialog with input fields. If `accept` raises `ScenarioError`, it stays open and shows the error."""
    error_message = ""

    def body() -> bool:
        nonlocal error_message
        if imgui.is_window_appearing():
            imgui.set_keyboard_focus_here()
        fields()
        if error_message:
            widgets.paragraph(widgets.literal(error_message), palette.BAD)
        imgui.dummy((0, 4))
        confirmed = widgets.button(confirm_label, highlighted=True, width=110) or entered()
        imgui.same_line()
        if widgets.button("Cancel", width=110):
            return True
        try:
            if confirmed:
                accept()
        except ScenarioError as error:
            error_message = str(error)
            confirmed = False
        return confirmed

    dialogs.open(title, body)


def _field(name: str, width: float) -> str:
    """Put a name in front of the next control, and return the control's id."""
    widgets.label(name, palette.TEXT)
    imgui.same_line(112)
    imgui.set_next_item_width(width)
    return f"##{name}"


def ask_size(
    dialogs: Dialogs, title: str, confirm_label: str, size: Cell, accept: Callable[[int, int], object]
) -> None:
    """Ask for a map's width and height, starting from `size`, and pass them to `accept`."""
    sides = list(size)

    def fields() -> None:
        for index, name in enumerate(("Width", "Height")):
            _, sides[index] = imgui.input_int(_field(name, 180), sides[index])
        widgets.paragraph(f"In cells, up to {limits.MAP_SIDE:,}.", palette.TEXT_DIM)

    _form(dialogs, title, confirm_label, fields, lambda: accept(*sides))


def ask_layers(dialogs: Dialogs, file_name: str, layers: Sequence[str], accept: Callable[[Options], object]) -> None:
    """Ask whether each layer of a Tiled map is open, wall or solid, and pass the answer to `accept`."""
    roles = dict.fromkeys(layers, "Open")

    def fields() -> None:
        widgets.paragraph(f"{widgets.literal(file_name)} does not say which tiles are solid. What is each layer?")
        for index, layer in enumerate(roles):
            widgets.label(widgets.shortened(widgets.literal(layer), 170), palette.TEXT)
            for column, role in enumerate(("Open", "Wall", "Solid")):
                imgui.same_line(200 + 80 * column)
                if widgets.button(f"{role}###{role} {index}", highlighted=roles[layer] == role, width=76):
                    roles[layer] = role
        widgets.paragraph("Units can break a wall, but not what is solid.", palette.TEXT_DIM)

    def accept_roles() -> None:
        walls, rocks = ([layer for layer in roles if roles[layer] == role] for role in ("Wall", "Solid"))
        accept(Options(wall_layers=walls, rock_layers=rocks, open_ground=True))

    _form(dialogs, "Import a map", "Import", fields, accept_roles)


def ask_title(dialogs: Dialogs, session: Session) -> None:
    """Ask for the map's name and description, and apply them."""
    texts = {"Name": session.scenario.name, "Description": session.scenario.description}

    def fields() -> None:
        for name in texts:
            _, texts[name] = imgui.input_text(_field(name, -1), texts[name])

    def renamed(scenario: Scenario) -> Scenario:
        return editing.rename(scenario, *texts.values())

    _form(dialogs, "Name and description", "Apply", fields, lambda: session.edit(renamed, pause=False))


def ask_new_type(dialogs: Dialogs, session: Session, tools: Tools, added: Callable[[], None]) -> None:
    """Ask for the name of a new type for the chosen tool. It starts as a copy of the chosen type."""
    is_building = tools.tool is BUILD
    model = tools.building_type if is_building else tools.unit_type
    name = ""
    size = session.scenario.building_types[tools.building_type].size

    def fields() -> None:
        nonlocal name, size
        _, name = imgui.input_text(_field("Name", -1), name)
        if is_building:
            _, size = imgui.input_int(_field("Size", 180), size)
        advice = f"It starts as a copy of {widgets.literal(model)}. Change it with the sliders on the Battle page."
        widgets.paragraph(advice, palette.TEXT_DIM)

    def accept() -> None:
        key = name.strip().lower()
        if is_building:
            building_type = replace(session.scenario.building_types[model], size=size)
            session.edit(lambda scenario: editing.add_building_type(scenario, key, building_type))
            tools.building_type = key
        else:
            session.edit(lambda scenario: editing.add_unit_type(scenario, key, scenario.unit_types[model]))
            tools.unit_type = key
        added()

    _form(dialogs, "A new building type" if is_building else "A new unit type", "Add", fields, accept)


def ask_hp(dialogs: Dialogs, session: Session, cell: Cell) -> None:
    """Ask for the hit points of the wall or building on a cell, and whether a building is optional."""
    scenario = session.scenario
    x, y = cell
    kind = scenario.kinds()[scenario.rows[y][x]]
    index = editing.building_at(scenario, x, y)
    if index is not None:
        building = scenario.buildings[index]
        name = building.type
        default_hp = scenario.building_types[building.type].hp
        custom_hp = building.hp
    elif kind.hp:
        name = f"{kind.name} wall"
        default_hp = kind.hp
        custom_hp = next((wall.hp for wall in scenario.wall_hp if (wall.x, wall.y) == cell), None)
    else:
        dialogs.notify("Click a wall or a building.")
        return
    hp = float(custom_hp or default_hp)
    is_optional = index is not None and not scenario.buildings[index].required

    def fields() -> None:
        nonlocal hp, is_optional
        _, hp = imgui.input_double(_field("Hit points", 180), hp, 50, 500, "%g")
        widgets.paragraph(
            f"For the {widgets.literal(name)} at ({x}, {y}). The usual is {default_hp:,g}.", palette.TEXT_DIM
        )
        if index is not None:
            _, is_optional = imgui.checkbox(
                "Optional: the attackers can win without destroying it##optional", is_optional
            )

    def changed(scenario: Scenario) -> Scenario:
        scenario = editing.set_required(scenario, x, y, not is_optional)
        return editing.set_hp(scenario, x, y, None if hp == default_hp else hp)

    _form(
        dialogs,
        "Change hit points" if index is None else "Change a building",
        "Apply",
        fields,
        lambda: session.edit(changed),
    )
