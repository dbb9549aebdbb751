"""The Lab's tools, one to a module."""
