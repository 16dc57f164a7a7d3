"""The hierarchy of an experiment whose arms all have a fair number of successes and of failures, by series.

It costs a small part of what `core.hierarchy` does, which is what lets a batch hold 100,000 experiments. From the
inside out: `arm` is one arm at a given typical logit and spread, `slices` integrates over those two, `mixture` and
`ranks` give the figures, and `tables` hands to `core.hierarchy` every experiment that the series do not suit.
"""
