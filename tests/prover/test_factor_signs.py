import pytest

from poolproof import claim, less
from poolproof.prover.prove import prove_claim
from poolproof_bayes.plug_in import excess_kurtosis


@pytest.mark.slow
def test_algebraic_inequality_is_proved_by_the_signs_of_its_factors():
    assert prove_claim(excess_kurtosis).is_proved


@pytest.mark.slow
def test_strict_inequality_is_not_proved_where_a_factor_can_be_zero():
    assert not prove_claim(claim(less(*excess_kurtosis.relation.sides), over=excess_kurtosis.over)).is_proved
