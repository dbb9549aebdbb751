"""The Lab: one small tool for each feature of the navigation library, used as any game would use it."""
