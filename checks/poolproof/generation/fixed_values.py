"""The values that `at` or a counterexample gives to symbols."""

from sympy import Integer

from poolproof.claims.claim import Claim
from poolproof.claims.literal_parser import parse_value
from poolproof.claims.matrix_domains import complete_values, get_claim_dimensions, validate_dimensions
from poolproof.claims.printing import format_conditions, format_point
from poolproof.errors import InvalidInput
from poolproof.generation.points import Point, convert_point, from_sympy, iterate_entries, to_sympy
from poolproof.ir.traversal import get_symbol_name
from poolproof.settings import Settings


def parse_fixed_values(claim: Claim, settings: Settings) -> Point:
    names = set(map(get_symbol_name, claim.over))
    values = claim.false_at
    if values is None:
        values = {
            name: parse_value(value) if isinstance(value, str) else value
            for name, value in settings.at
            if name in names
        }
    values = complete_values(
        claim.over, {name: to_sympy(from_sympy(value)) for name, value in values.items()}
    )
    point = {name: from_sympy(value) for name, value in values.items()}
    if not all(entry.is_finite for entry in iterate_entries(tuple(values.values()))):
        raise build_outside_domain_error(claim, point)
    integers = {
        symbol: value
        for symbol in claim.over
        if isinstance(value := values.get(get_symbol_name(symbol)), Integer)
    }
    dimensions = get_claim_dimensions(claim.relation, claim.over, claim.given)
    validate_dimensions((dimension.xreplace(integers) for dimension in dimensions), claim.over)
    return point


def build_outside_domain_error(claim: Claim, point: Point) -> InvalidInput:
    domain = ", ".join(format_conditions(claim.over, claim.given))
    return InvalidInput(
        f"{format_point(convert_point(point))} is outside the claim's domain ({domain}). "
        "Choose a point inside it; for what happens at infinity, state a Limit."
    )
