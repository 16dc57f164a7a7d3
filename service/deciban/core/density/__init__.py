"""Densities on the logit scale that have no closed form.

`tracing` follows a log-concave one with as few evaluations as it can, and leaves a `spline`. A `mixture` weighs
several. A `ladder` is a finer table of one, whose distribution function is cheap to look up. `steps` serves a
density of which only the masses at even steps are known.
"""
