"""The rules of combat, stated once. The battle, every forecast, Siege and `Raid` all call these.

| module | rule |
|---|---|
| `reach` | What can be hit from where. |
| `damage` | Who can damage what, at what rate, and when a target falls. |
| `position_sharing` | Who gets which attack position, and how many fit. |
| `defence_rules` | Whom a defence shoots, whom its splash hurts, and how hard. |

They only read. The systems in `engine.sim.systems` apply them to a world.
"""
