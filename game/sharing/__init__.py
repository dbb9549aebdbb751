"""Sharing in the window: the clipboard, the result card, and the dialogs. The codes are in `engine.sharing`."""
