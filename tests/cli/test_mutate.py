import json

import pytest
from source_files import write_source


@pytest.mark.slow
def test_equality_kills_side_and_condition_mutants(run_cli):
    write_source(
        "area.py",
        """
        area = claim(
            equal(Integral(abs(x - t), (x, 0, 1)), t - S(1) / 2), over={t: positive}, given=[less(1, t)]
        )
        """,
    )
    result = run_cli("mutate", "area.py", "--json")
    mutants = json.loads(result.stdout)["mutants"]
    assert result.exit_code == 0
    assert {mutant["claim"] for mutant in mutants} == {"area::area"}
    killed = {
        (mutant["inside"], mutant["may_survive"]) for mutant in mutants if mutant["verdict"] == "refuted"
    }
    # A mutated side and a dropped condition.
    assert killed >= {(True, False), (False, True)}


def test_terminal_lists_only_surviving_mutants(run_cli):
    mutants = json.loads(run_cli("mutate", "bounds.py::holds", "--json").stdout)["mutants"]
    result = run_cli("mutate", "bounds.py::holds")
    assert result.exit_code == 0
    survivors = [mutant for mutant in mutants if mutant["verdict"] != "refuted"]
    assert 0 < len(survivors) < len(mutants)
    assert all(mutant["may_survive"] for mutant in survivors)
    assert [mutant for mutant in mutants if f": {mutant['change']} (" in result.stdout] == survivors


@pytest.mark.parametrize(
    "statement",
    [
        "claim(equal(exp(x), exp(x)), over={x: real})",
        "counterexample(claim(equal(exp(x), 100), over={x: real}), at={x: 1})",
    ],
    ids=["identical sides", "no mutant killed"],
)
def test_vacuous_claim_fails_run(run_cli, statement):
    write_source("vacuous.py", f"vacuous = {statement}")
    result = run_cli("mutate", "vacuous.py", "--json")
    assert result.exit_code == 1
    [error] = json.loads(result.stdout)["faults"]
    assert error.startswith("vacuous.py:2: vacuous::vacuous ")
