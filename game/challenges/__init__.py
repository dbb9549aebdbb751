"""The Challenges tab. It stands on the sandbox, whose editor it uses."""
