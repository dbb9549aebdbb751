"""The compiled part of rendering: it turns arrays into rows of sprites, and needs no OpenGL.

The kernel cache does not follow `assets_code`, so all that comes from there reaches a kernel through `Art`.
"""
