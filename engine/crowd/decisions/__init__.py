"""What units decide with: state machines, and seeded choices."""
