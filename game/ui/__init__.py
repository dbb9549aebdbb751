"""The interface toolkit that every tab shares, on Dear ImGui."""
