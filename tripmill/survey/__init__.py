"""The tables of a travel survey."""
