"""The trusted rules that a proof can use. docs/verdicts.md describes each."""

from enum import Enum

from poolproof.symbolic.integration import IntegrationRule


class ProofRule(Enum):
    """Each value is the description that is shown to the user."""

    NORMAL_FORM = "exact algebra"
    SIGN_INFERENCE = "the signs of the parts"
    SMT = "z3"
    ENCLOSURE = "an Arb enclosure"
    GAUSSIAN_MOMENTS = "Gaussian moments"
    GAMMA_INTEGRAL = "the gamma integral"
    BETA_INTEGRAL = "the beta integral"
    ANTIDERIVATIVE = "an antiderivative, verified by differentiation"
    COMPARISON_TEST = "comparison with a power at each end of the range"
    INTEGRAND_BOUND = "comparison of the integrand with a power"
    ASYMPTOTIC_EXPANSION = "the leading term of the asymptotic series"
    DIFFERENTIATION = "symbolic differentiation"


DECISION_RULES = frozenset({ProofRule.NORMAL_FORM, ProofRule.SMT, ProofRule.ENCLOSURE})
"""The rules that decide a relation. A proof lists them after those that eliminate an operator."""

INTEGRATION_PROOF_RULES = {
    IntegrationRule.GAUSSIAN_MOMENTS: ProofRule.GAUSSIAN_MOMENTS,
    IntegrationRule.GAMMA_INTEGRAL: ProofRule.GAMMA_INTEGRAL,
    IntegrationRule.BETA_INTEGRAL: ProofRule.BETA_INTEGRAL,
    IntegrationRule.ANTIDERIVATIVE: ProofRule.ANTIDERIVATIVE,
}
