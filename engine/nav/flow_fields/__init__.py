"""Flow fields: building one, repairing it after an edit, and reading directions from it."""
