"""The art, as pure functions from parameters to Pillow RGBA images. It needs no image files and no window.

- `palette`: the colours of the art and the interface, the heat ramp, and route and group colours.
- `terrain`: a whole map, or a patch of it, as one image, put together from `tiles` and their `motifs`.
- `walls`: posts that join their neighbours.
- `gates`: a gateway, and its doors as they open and break.
- `damage`: cracks, debris and rubble, and the shares of hit points at which damage shows.
- `buildings`: each type in its damage stages, and ruins.
- `units`: the characters and their shadow.
- `effects`: white sprites to tint, the spawn flag, and the marks of shots and deaths.
- `icon`: the window's icon.
- `sounds`: synthesised effects as WAV bytes.
- `music`: a quiet tune that loops, as WAV bytes.
- `canvas` and `shapes`: the one drawing style that all of the above share.
- `predrawn`: the first screen's pictures, which a wheel carries ready-made.

Row 0 of an image is its top. Sprites are cached by their parameters, so copy one before changing it.
"""
