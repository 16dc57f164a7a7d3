"""What a report says of the method."""

from deciban.questions.common import other_priors, references
from deciban.questions.common.account import INDEPENDENT_SAMPLES, REPRESENTATIVE, Account
from deciban.questions.pool.schema import PoolAnswer, PoolRequest


def account(request: PoolRequest, answer: PoolAnswer) -> Account:
    return Account(
        data=("samples",),
        model=["Each sample's successes are binomial."],
        assumptions=[INDEPENDENT_SAMPLES, REPRESENTATIVE],
        references=[references.RAO_SCOTT, references.GELMAN_VARIANCE, references.KASS_RAFTERY],
        variations=[
            *other_priors.for_spread(request.logit_sd_scale),
            *other_priors.for_estimate(answer.prior),
        ],
        conclusion={"Rate (credible interval)": "mean", "Do the samples differ?": "heterogeneity"},
    )
