"""Accuracy and speed on real data, beside the peers. `make bench` runs them all."""
