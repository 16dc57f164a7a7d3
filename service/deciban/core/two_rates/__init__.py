"""Which rate is higher, and by how much. `contrasts` and `extremes` work on ladders, and `comparison` builds them."""
