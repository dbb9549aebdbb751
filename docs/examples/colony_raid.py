"""Defend a colony with walls. The game moves the raiders and deals the damage, and a Raid gives them their orders."""

import math
from dataclasses import dataclass

import arcade
import numpy as np
from arcade import Vec2, color

from engine import Cell, NavGrid, warm_up
from engine.raid import Action, Raid

# Distances are in cells and times in seconds.
WIDTH, HEIGHT = 31, 19
HOUSES = [(13, 10), (17, 10), (15, 7)]
TOWER = (15, 9)
TOWER_RANGE, TOWER_DPS = 6, 30
BUILDING_HP, WALL_HP = 200, 200
RAIDER_HP, RAIDER_SPEED = 40, 2.5
WAVE_SECONDS = 15
WALLS_TO_BUILD = 40
TILE, BAR = 32, 36  # in pixels
GRASS = (44, 62, 48)


@dataclass(frozen=True)
class Kind:
    colour: arcade.types.Color
    dps: float  # damage a second to buildings
    wall_dps: float
    range: float = 0


SWORDSMAN = Kind(color.CORAL_RED, dps=10, wall_dps=10)
ARCHER = Kind(color.LIME_GREEN, dps=6, wall_dps=2, range=3)
SAPPER = Kind(color.WHITE, dps=2, wall_dps=60)
WAVES = [  # the raiders, and their camp
    (4 * [SWORDSMAN], (2, 9)),
    (5 * [SWORDSMAN] + 2 * [ARCHER], (28, 15)),
    (7 * [SWORDSMAN] + [SAPPER], (6, 2)),
    (6 * [SWORDSMAN] + 3 * [ARCHER] + [SAPPER], (28, 4)),
]


@dataclass
class Raider:
    kind: Kind
    position: Vec2
    hp: float = RAIDER_HP
    aim: Cell | None = None  # what it is hitting


def centre(cell: Cell) -> Vec2:
    return Vec2(cell[0] + 0.5, cell[1] + 0.5)


class Colony:
    """The rules of the game, which need no window."""

    def __init__(self) -> None:
        self.grid = NavGrid(np.ones((HEIGHT, WIDTH)))
        self.raid = Raid(self.grid, stacking=False)
        self.targets = {cell: self.raid.add_target(cell, hp=BUILDING_HP) for cell in [*HOUSES, TOWER]}
        self.buildings: dict[Cell, float] = dict.fromkeys(self.targets, BUILDING_HP)  # the hit points left
        self.raiders: dict[int, Raider] = {}
        self.waves = list(WAVES)
        self.countdown: float = WAVE_SECONDS
        self.walls_left = WALLS_TO_BUILD

    def send_wave(self, kinds: list[Kind], camp: Cell) -> None:
        for place, kind in enumerate(kinds):
            position = centre(camp) + Vec2.from_polar(math.tau * place / len(kinds), 1)
            ids = self.raid.add_units(
                [position], speed=RAIDER_SPEED, dps=kind.dps, wall_dps=kind.wall_dps, range=kind.range
            )
            self.raiders[ids.item()] = Raider(kind, position)

    def move_raiders(self, seconds: float) -> None:
        ids = list(self.raiders)
        raiders = list(self.raiders.values())
        self.raid.update_units(ids, [raider.position for raider in raiders])
        self.raid.think(seconds)
        orders = self.raid.orders(ids)
        for row, raider in enumerate(raiders):
            raider.aim = None
            if orders.action[row] == Action.MOVE:
                ahead = Vec2(*orders.waypoint[row]) - raider.position
                raider.position += ahead.normalize() * min(RAIDER_SPEED * seconds, ahead.length())
            elif orders.action[row] == Action.ATTACK:
                raider.aim = tuple(orders.cell[row])
                dps = raider.kind.dps if raider.aim in self.buildings else raider.kind.wall_dps
                self.hit(raider.aim, dps * seconds)

    def hit(self, cell: Cell, damage: float) -> None:
        self.grid.damage_wall(cell, damage)
        if cell in self.buildings:
            self.buildings[cell] -= damage
            self.raid.set_target_hp(self.targets[cell], self.buildings[cell])
            if self.buildings[cell] <= 0:
                del self.buildings[cell]

    def build_wall(self, cell: Cell) -> None:
        is_on_map = 0 <= cell[0] < WIDTH and 0 <= cell[1] < HEIGHT
        is_taken = cell in self.buildings or any(each.position // 1 == cell for each in self.raiders.values())
        if self.walls_left and is_on_map and not is_taken and not self.grid.wall_hp_at(cell):
            self.walls_left -= 1
            self.grid.set_cell(cell, wall_hp=WALL_HP)

    def tower_aim(self) -> int | None:
        if TOWER not in self.buildings:
            return None
        distances = {unit: centre(TOWER).distance(raider.position) for unit, raider in self.raiders.items()}
        in_range = [unit for unit in distances if distances[unit] <= TOWER_RANGE]
        return min(in_range, key=lambda unit: distances[unit], default=None)

    def wound(self, unit: int, damage: float) -> None:
        self.raiders[unit].hp -= damage
        if self.raiders[unit].hp <= 0:
            self.raid.remove_units([unit])
            del self.raiders[unit]

    def update(self, seconds: float) -> None:
        self.countdown -= seconds
        if self.countdown <= 0 and self.waves:
            self.send_wave(*self.waves.pop(0))
            self.countdown = WAVE_SECONDS
        self.move_raiders(seconds)
        if (unit := self.tower_aim()) is not None:
            self.wound(unit, TOWER_DPS * seconds)

    def status(self) -> str:
        if not self.buildings:
            return "The colony has fallen. Press R to try again."
        if not self.waves and not self.raiders:
            return "The colony stands! Press R to play again."
        wave = f"Raiders come from the red ring in {math.ceil(self.countdown)} s." if self.waves else "Last wave!"
        return f"Drag to wall in the gold houses and the blue tower ({self.walls_left} walls left). {wave}"


def draw_block(cell: Cell, health: float, colour: arcade.types.Color) -> None:
    box = arcade.XYWH(*centre(cell) * TILE, TILE - 4, TILE - 4)
    arcade.draw_lbwh_rectangle_filled(box.left, box.bottom, box.width, box.height * health, colour)
    arcade.draw_rect_outline(box, colour)


class Game(arcade.Window):
    def __init__(self) -> None:
        super().__init__(WIDTH * TILE, HEIGHT * TILE + BAR, "Colony raid")
        self.colony = Colony()
        self.label = arcade.Text("", self.center_x, self.height - BAR / 2, anchor_x="center", anchor_y="center")

    def on_fixed_update(self, delta_time: float) -> None:
        if self.colony.buildings:
            self.colony.update(delta_time)

    def on_mouse_press(self, x: int, y: int, button: int, modifiers: int) -> None:
        self.colony.build_wall((int(x // TILE), int(y // TILE)))

    def on_mouse_drag(self, x: int, y: int, dx: int, dy: int, buttons: int, modifiers: int) -> None:
        for point in np.linspace((x - dx, y - dy), (x, y)):  # a quick drag skips cells, so fill them in
            self.on_mouse_press(point[0], point[1], buttons, modifiers)

    def on_key_press(self, symbol: int, modifiers: int) -> None:
        if symbol == arcade.key.R:
            self.colony = Colony()

    def on_draw(self) -> None:
        colony = self.colony
        self.clear(GRASS)
        if TOWER in colony.buildings:
            arcade.draw_circle_outline(*centre(TOWER) * TILE, TOWER_RANGE * TILE, color.STEEL_BLUE)
        if colony.waves:
            _, camp = colony.waves[0]
            arcade.draw_circle_outline(*centre(camp) * TILE, 1.5 * TILE, color.CORAL_RED)
        for y, x in np.argwhere(colony.grid.wall_hp):
            draw_block((x, y), colony.grid.wall_hp_at((x, y)) / WALL_HP, color.SILVER)
        for cell, hp in colony.buildings.items():
            draw_block(cell, hp / BUILDING_HP, color.SKY_BLUE if cell == TOWER else color.EARTH_YELLOW)
        routes = colony.raid.routes(list(colony.raiders))
        for row, raider in enumerate(colony.raiders.values()):
            points = np.vstack([raider.position, routes[row] + 0.5]) * TILE
            arcade.draw_line_strip(points.tolist(), color.COPPER)
            radius = TILE / 6 * (1 + raider.hp / RAIDER_HP)
            arcade.draw_circle_filled(*raider.position * TILE, radius, raider.kind.colour)
            if raider.aim:
                arcade.draw_line(*raider.position * TILE, *centre(raider.aim) * TILE, raider.kind.colour)
        if (unit := colony.tower_aim()) is not None:
            arcade.draw_line(*centre(TOWER) * TILE, *colony.raiders[unit].position * TILE, color.SKY_BLUE)
        arcade.draw_lbwh_rectangle_filled(0, HEIGHT * TILE, self.width, BAR, color.EERIE_BLACK)
        self.label.text = colony.status()
        self.label.draw()


if __name__ == "__main__":
    warm_up()
    Game().run()
