"""The logit-normal hierarchy: logit(rateⱼ) ~ Normal(logit m, σ), by nested deterministic quadrature.

From the inside out: `sample` integrates over one sample's rate, `typical` over m at a given σ (a slice), and
`spread` over σ. From the slices, `shrinkage` finds each sample's posterior, and `ranking` compares the samples.
`stand_ins` picks the samples to integrate. `model` is the way in, and `experiments` runs it on many data sets.
"""
