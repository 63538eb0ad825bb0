"""Ships: the coast, berths and anchorages, ports, calls and voyages. It is imported only for `pois.voyages`."""
