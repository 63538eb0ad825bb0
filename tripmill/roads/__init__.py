"""Road maps: reading them, and the flat arrays in which they are searched."""

from tripmill.roads.network import Roads
from tripmill.roads.reading import download_roads, read_roads

__all__ = ["Roads", "download_roads", "read_roads"]
