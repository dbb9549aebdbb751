"""Where the time of a frame goes: measuring it, showing it and saving it."""
