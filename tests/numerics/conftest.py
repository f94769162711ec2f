import pytest
from evaluation import TEST_BITS

from poolproof.numerics.precision import working_precision


@pytest.fixture(autouse=True)
def set_working_precision():
    with working_precision(TEST_BITS):
        yield
