"""The rules of Siege, without a window. A `Campaign` is the game between waves, and a `Fight` plays one wave."""
