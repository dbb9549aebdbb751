"""A horde chases the mouse in a plain arcade game. One flow field steers all of it."""

import arcade
import numpy as np

from engine import NavGrid

TILE, SPEED_PIXELS_PER_S = 20, 90


class Horde(arcade.Window):
    def __init__(self) -> None:
        super().__init__(48 * TILE, 32 * TILE, "Horde")
        rng = np.random.default_rng(1)
        walkable = rng.random((32, 48)) > 0.15
        walkable[16, 24] = True
        self.grid = NavGrid.from_walkable(walkable)
        self.field = self.grid.flow_field([(24, 16)])
        self.rocks = self.grid.layout.to_world(np.argwhere(~walkable)[:, ::-1], TILE).tolist()
        homes = rng.choice(np.asarray(self.field.reached), 2000)
        self.units = self.grid.layout.to_world(homes, TILE) + rng.uniform(-8, 8, homes.shape)

    def on_mouse_motion(self, x: int, y: int, dx: int, dy: int) -> None:
        self.field.recompute([(int(x // TILE), int(y // TILE))])

    def on_update(self, delta_time: float) -> None:
        self.units += self.field.vectors(self.units, TILE) * SPEED_PIXELS_PER_S * min(delta_time, 0.05)

    def on_draw(self) -> None:
        self.clear()
        arcade.draw_points(self.rocks, arcade.color.GRAY, TILE)
        arcade.draw_points(self.units.tolist(), arcade.color.ORANGE, 3)


if __name__ == "__main__":
    Horde().run()
