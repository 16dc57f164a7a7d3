"""Which rate is higher, and by how much.

`tails`, `contrasts` and `extremes` work on ladders. `comparison` and `paired` build them, and are the ways in.
"""
