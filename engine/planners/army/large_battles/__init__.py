"""Large battles: cohorts of like units take turns to be split into bands, and sent where they cut the finish most."""
