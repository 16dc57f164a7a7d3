# Written from the catalogue by `make generated`.
from deciban.api.app import create_app as create_app
from deciban.client.clients import AsyncClient as AsyncClient, Client as Client
from deciban.library import LIBRARY

__version__: str
posterior = LIBRARY.posterior
posterior_batch = LIBRARY.posterior_batch
bias_probability = LIBRARY.bias_probability
bias_probability_batch = LIBRARY.bias_probability_batch
pool = LIBRARY.pool
model_comparison = LIBRARY.model_comparison
model_comparison_batch = LIBRARY.model_comparison_batch
plan = LIBRARY.plan
sequential = LIBRARY.sequential
multinomial = LIBRARY.multinomial
multinomial_batch = LIBRARY.multinomial_batch
compare = LIBRARY.compare
compare_paired = LIBRARY.compare_paired
compare_exposure = LIBRARY.compare_exposure
likelihood_ratio = LIBRARY.likelihood_ratio
prevalence = LIBRARY.prevalence
experiment = LIBRARY.experiment
experiment_batch = LIBRARY.experiment_batch
compare_sequential = LIBRARY.compare_sequential
compare_plan = LIBRARY.compare_plan
plot = LIBRARY.plot
report = LIBRARY.report
table = LIBRARY.table
