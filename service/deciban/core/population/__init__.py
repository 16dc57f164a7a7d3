"""The rate among all the items of a finite population, of which some were drawn without replacement."""
