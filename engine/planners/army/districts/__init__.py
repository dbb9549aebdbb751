"""The army's lower level. A district is a part of the battle that is small enough to plan unit by unit.

Wherever the tours keep some buildings and the ways to them within a small box, that box is cut out of the map. The plan
search then improves on the tours there. A small battle is one district from its first tick, however large its map is.
"""
