"""The game: command line, window and drawing."""
