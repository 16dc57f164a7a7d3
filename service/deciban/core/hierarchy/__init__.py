"""The logit-normal hierarchy: logit(rateⱼ) ~ Normal(logit m, σ). A slice is the posterior at one σ.

`model` is the way in, and `experiments` runs it on many data sets. The `lattice` answers for ordinary counts.

The other files are a nested quadrature for any counts and any prior. From the inside out: `sample` integrates over
one sample's rate, `typical` over m, and `spread` over σ. From the slices, `shrinkage` finds each sample's posterior,
and `ranking` compares the samples at a few `nodes`. `stand_ins` picks the samples to integrate.
"""
