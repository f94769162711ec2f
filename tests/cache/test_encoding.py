import pytest
from flint import arb, fmpq
from sympy import ImmutableMatrix, Rational, sqrt

from poolproof.cache.digest import UncacheableError
from poolproof.cache.encoding import decode_value, encode_value


def round_trip(value):
    return decode_value(encode_value(value, ()), ())


def test_encoding_preserves_exact_values():
    value = {"x": (Rational(-1, 10**5000), [fmpq(2, 3), None, 0.1]), "A": ImmutableMatrix([[1, 2, 3]])}
    assert round_trip(value) == value


def test_encoding_preserves_enclosures():
    ball = arb(2).sqrt()
    assert round_trip(ball).mid() == ball.mid()
    assert ball.rad() <= round_trip(ball).rad() < ball.rad() * (1 + 2**-28)
    assert round_trip(arb(0)) == 0
    assert round_trip(arb("-inf")) == arb("-inf")
    assert round_trip(arb.nan()).is_nan()


def test_encoding_rejects_irrational_values():
    with pytest.raises(UncacheableError):
        encode_value(sqrt(2), ())


@pytest.mark.parametrize("payload", [b"[", b"{}", b'["dataclass","Path",[],[]]', b'["matrix",1,1,["1+1"]]'])
def test_decoding_rejects_malformed_payloads(payload):
    with pytest.raises(ValueError, match=r"\w"):
        decode_value(payload, ())
