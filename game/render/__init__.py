"""Drawing worlds with OpenGL. Everything here reads a world and never writes to it."""
