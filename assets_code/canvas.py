"""The one drawing style: inked outlines, light from the upper left, soft shadows and supersampled edges."""

import copy

import numpy as np
from PIL import Image, ImageChops, ImageDraw, ImageFilter

from assets_code.palette import INK, Colour, darker, lighter
from assets_code.shapes import Shape

OUTLINE_CELLS = 0.036

_Corner = tuple[int, int]


class Canvas:
    """A transparent square of `px` pixels, addressed from 0 to `span` with y pointing down."""

    def __init__(self, px: int, span: float = 1.0, outline: float = OUTLINE_CELLS) -> None:
        if px < 1:
            raise ValueError(f"an image needs at least 1 pixel, not {px}")
        self.outline = outline
        self._oversample = 4 if px <= 64 else 3 if px <= 128 else 2
        side = px * self._oversample
        self._scale = side / span
        # Colour is premultiplied and kept apart from alpha, which makes Pillow's plain paste a true "over".
        self._colour = Image.new("RGB", (side, side))
        self._alpha = Image.new("L", (side, side))

    def copy(self) -> "Canvas":
        """An independent canvas with the same drawing, to carry on from."""
        twin = copy.copy(self)
        twin._colour, twin._alpha = self._colour.copy(), self._alpha.copy()
        return twin

    def fill(self, shape: Shape, colour: Colour, opacity: float = 1.0, grow: float = 0.0) -> None:
        """Flat colour with no outline."""
        self._paint(colour, *self._mask(shape, opacity, grow))

    def line(self, points: Shape, colour: Colour, width: float, opacity: float = 1.0) -> None:
        """An open stroke with round ends."""
        self._paint(colour, *self._mask(points, opacity, width / 2, closed=False))

    def rod(self, points: Shape, colour: Colour, width: float) -> None:
        """A stroke with an outline, for poles and handles."""
        self.line(points, darker(colour, 0.85), width + 2 * self.outline)
        self.line(points, colour, width)

    def shadow(self, shape: Shape, opacity: float = 0.35, blur: float = 0.03, colour: Colour = INK) -> None:
        """A blurred patch."""
        mask, corner = self._mask(shape, opacity, 0.0, margin=2.5 * blur)
        # Blurring is the costliest step, and its result has no detail that needs supersampling.
        small = mask.reduce(self._oversample).filter(ImageFilter.GaussianBlur(blur * self._scale / self._oversample))
        self._paint(colour, small.resize(mask.size, Image.Resampling.BILINEAR), corner)

    def solid(self, shape: Shape, colour: Colour, edge: float = 1.0, shade: float = 0.16) -> None:
        """A lit body with an outline `edge` times the usual width, and a shaded rim `shade` of its size deep."""
        if edge:
            self.fill(shape, darker(colour, 0.85), grow=self.outline * edge)
        mask, corner = self._mask(shape, 1.0, 0.0)
        ends = Image.frombytes("RGB", (1, 2), bytes(lighter(colour, 0.16) + darker(colour, 0.05)))
        gradient = ends.resize((1, mask.height), Image.Resampling.BILINEAR)
        self._paint(gradient.resize(mask.size, Image.Resampling.NEAREST), mask, corner)
        if shade:
            depth = min(mask.size) * shade
            lit = mask.crop((round(depth * 0.7), round(depth), *mask.size))
            rim = Image.new("L", mask.size)
            rim.paste(lit)
            self._colour.paste(darker(colour, 0.24), corner, ImageChops.subtract(mask, rim))

    def stain(self, shape: Shape, colour: Colour, opacity: float = 1.0, grow: float = 0.0) -> None:
        """Colour that sticks only to what is already solid, so that damage never floats beside a building."""
        mask, (left, top) = self._mask(shape, opacity, grow)
        under = self._alpha.crop((left, top, left + mask.width, top + mask.height))
        self._paint(colour, ImageChops.multiply(mask, under.point([0] * 250 + [255] * 6)), (left, top))

    def image(self) -> Image.Image:
        """The drawing at its final size."""
        colour = self._colour.reduce(self._oversample)
        alpha = self._alpha.reduce(self._oversample)
        return bled(Image.merge("RGBa", (*colour.split(), alpha)).convert("RGBA"))

    def _paint(self, paint: Colour | Image.Image, mask: Image.Image, corner: _Corner) -> None:
        self._colour.paste(paint, corner, mask)
        self._alpha.paste(255, corner, mask)

    def _mask(
        self, shape: Shape, opacity: float, grow: float, closed: bool = True, margin: float = 0.0
    ) -> tuple[Image.Image, _Corner]:
        """The shape's coverage within its own bounding box, which keeps small details cheap, and the box's corner."""
        points = np.floor(shape * self._scale + 1e-6)
        radius = round(grow * self._scale)
        pad = radius + int(margin * self._scale) + 1
        low = points.min(axis=0) - pad
        width, height = points.max(axis=0) + pad + 1 - low
        mask = Image.new("L", (int(width), int(height)))
        draw = ImageDraw.Draw(mask)
        level = round(255 * opacity)
        corners = [(x, y) for x, y in (points - low).tolist()]
        if closed:
            draw.polygon(corners, fill=level)
        if radius or not closed:
            draw.line(corners + corners[:closed], fill=level, width=2 * radius + 1)
            for x, y in corners:
                draw.ellipse((x - radius, y - radius, x + radius, y + radius), fill=level)
        return mask, (int(low[0]), int(low[1]))


def bled(image: Image.Image) -> Image.Image:
    """Give clear pixels the colour of what is near, since linear filtering and mipmaps blend them into the edge."""
    pixels = np.array(image)
    clear = pixels[..., 3] == 0
    if clear.all() or not clear.any():
        return image
    weighted = pixels.astype(np.float32)
    weighted[..., :3] *= weighted[..., 3:]
    total = weighted.sum(axis=(0, 1), dtype=np.float64)
    near = np.pad(weighted, ((1, 1), (1, 1), (0, 0)))
    near = near[:-2] + near[1:-1] + near[2:]
    # A trace of the average colour decides where no neighbour has any.
    near = (near[:, :-2] + near[:, 1:-1] + near[:, 2:])[clear] + total / total[3] * 1e-3
    pixels[clear, :3] = (near[:, :3] / near[:, 3:]).round()
    return Image.fromarray(pixels)


def stacked(*layers: Image.Image) -> Image.Image:
    """Images of one size laid over each other, the first at the bottom."""
    result = layers[0].copy()
    for layer in layers[1:]:
        result.alpha_composite(layer)
    return bled(result)
