"""The Lab tab. It has one small tool for each feature of the navigation library, which it calls as any game would."""
