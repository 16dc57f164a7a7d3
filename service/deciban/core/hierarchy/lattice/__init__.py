"""The hierarchy of ordinary counts under a Beta prior, as sums over even steps of the logit.

In a slice, all samples share one lattice. Each likelihood is tabulated once, and spreading it by σ takes only
products. `layout` places the lattices, `fit` sums over them, and `ranks` and `pair` compare the samples. Each step
declines what it cannot do cheaply and accurately, and that is left to the nested quadrature.
"""
