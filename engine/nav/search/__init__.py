"""The searches over cells, Dijkstra and A*, with their queue and their buffers."""
