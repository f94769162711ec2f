import pytest
from claim_tables import TABLE_NAMES, parse_claim, read_rows

from poolproof import check

pytestmark = pytest.mark.slow

EXPECTED_VERDICTS = {"P": {"proved"}, "T": {"proved", "tested"}, "F": {"refuted"}}


def build_parameters(*tables):
    return [
        pytest.param(*row, id=f"{table}-{index}")
        for table in tables
        for index, row in enumerate(read_rows(table))
    ]


@pytest.mark.parametrize(
    ("label", "line"), build_parameters(*(name for name in TABLE_NAMES if name != "out_of_reach"))
)
def test_verdict_matches_label(label, line):
    result = check(parse_claim(line), examples=40)
    assert result.verdict in EXPECTED_VERDICTS[label], result


@pytest.mark.parametrize(("label", "line"), build_parameters("out_of_reach"))
def test_intractable_claim_gets_no_wrong_verdict(label, line):
    result = check(parse_claim(line), examples=10)
    assert result.verdict in {"undecided", *EXPECTED_VERDICTS[label]}, result
