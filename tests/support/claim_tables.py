"""Claims written one to a line: `relation | domains | conditions`.

The tables are ours, so SymPy may parse them. Their truth is model-labelled.
"""

import re
from pathlib import Path

from sympy import Symbol, parse_expr

import poolproof

TABLE_DIRECTORY = Path(__file__).parent / "cases"
TABLE_NAMES = sorted(path.stem for path in TABLE_DIRECTORY.glob("*.txt"))
RELATIONS = {"==": poolproof.equal, "<": poolproof.less, "<=": poolproof.at_most}
DOMAINS = {
    "r": poolproof.real,
    "p": poolproof.positive,
    "nonnegative": poolproof.nonnegative,
    "n": poolproof.natural,
    "integer": poolproof.integer,
    "closed": poolproof.between(0, 1, closed=True),
    "u": poolproof.between(0, 1),
}


def parse_relation(text):
    """A relation's sign has a space on each side, which tells it from a condition inside Piecewise."""
    pieces = re.split(r" (==|<=|<) ", text.strip())
    return RELATIONS[pieces[1]](*map(parse_expr, pieces[::2]))


def parse_claim(line):
    statement, domains, conditions = [*line.split("|"), "", ""][:3]
    pairs = (domain.split(":") for domain in domains.split())
    return poolproof.claim(
        parse_relation(statement),
        over={Symbol(name): DOMAINS[letter] for name, letter in pairs},
        given=[parse_relation(condition) for condition in conditions.split(";") if condition.strip()],
    )


def read_rows(name):
    """Each line's label and the rest of it. P is true and proved, T true, and F false."""
    lines = (TABLE_DIRECTORY / f"{name}.txt").read_text(encoding="utf-8").splitlines()
    return [(line[0], line[2:]) for line in lines if line and not line.startswith("#")]
