"""The sandbox tab: two planners on one map, with an editor, a debug view and a timeline."""
