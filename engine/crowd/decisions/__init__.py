"""Decision making for units: state machines, and seeded weighted choices."""
