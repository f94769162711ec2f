"""Claims, and the registry of the claims that each module built."""

import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from types import FrameType
from typing import Any
from weakref import WeakSet

from sympy import Expr, MatrixBase, Ne
from sympy.logic.boolalg import Boolean

from poolproof.claims import REGISTRY_NAME, ClaimRegistry, active_recordings
from poolproof.claims.abbreviations import (
    CompoundRelation,
    Expansion,
    Label,
    Variants,
    expand_relation,
    generate_relation_variants,
    label_sides,
)
from poolproof.claims.domains import Domain, Variable
from poolproof.claims.expansion import expand_abbreviations
from poolproof.claims.float_literals import parse_floats
from poolproof.claims.matrix_domains import (
    complete_values,
    convert_rows,
    get_claim_dimensions,
    validate_dimensions,
)
from poolproof.claims.printing import format_claim, format_relation, typeset_claim, typeset_relation
from poolproof.claims.relations import Chain, Computes, Relation, convert_relation, equal, to_exact
from poolproof.claims.validation import validate_claim, validate_expression
from poolproof.claims.where_clause import append_where_clause
from poolproof.errors import InvalidInput
from poolproof.ir.traversal import get_free_symbols


@dataclass(frozen=True, eq=False, repr=False)
class Claim:
    relation: Relation
    over: dict[Variable, Domain] = field(default_factory=dict)
    given: tuple[Chain, ...] = ()
    says: str = ""
    false_at: dict[str, Any] | None = None
    """For a counterexample, the point at which the relation is claimed to fail."""
    file: str = ""
    line: int = 0
    error: str | None = None
    """Why the claim is malformed, if it is."""
    xfail: str = ""
    """If not empty, the reason why the claim is expected to be refuted."""
    registry_index: int | None = None
    """The index in its module's registry. With `file`, it identifies the claim across repeated imports."""
    citation: str = ""
    """The source of the statement, such as a paragraph or an equation of a publication."""

    label: Label | None = None
    """The relation as written, if `relation` is its expansion."""
    generate_variants: Variants[Relation] = tuple

    @property
    def is_counterexample(self) -> bool:
        return self.false_at is not None

    @property
    def relation_latex(self) -> str:
        return self.label.latex if self.label else typeset_relation(self.relation)

    def __repr__(self) -> str:
        text = self.label.text if self.label else format_relation(self.relation)
        return self.error or format_claim(text, self.over, self.given, self.false_at)

    @property
    def latex(self) -> str:
        return typeset_claim(self.relation_latex, self.over, self.given, self.false_at)

    def _repr_latex_(self) -> str | None:
        return None if self.error else rf"$\displaystyle {self.latex}$"

    def __bool__(self) -> bool:
        raise InvalidInput("A claim has no truth value of its own. Write `assert check(the_claim)`.")


_used_claims = WeakSet[Claim]()


def claim(
    relation: Relation | CompoundRelation,
    over: Mapping[Variable, Domain] | None = None,
    given: Sequence[Chain | Boolean] = (),
    says: str = "",
    *,
    citation: str = "",
    xfail: str | None = None,
) -> Claim:
    """State a relation about every point of `over` at which the conditions in `given` are met.

    `citation` names the source of the statement, for the reports.
    With `xfail="reason"`, pytest and `poolproof audit` pass only if the claim is refuted.
    """
    over = {} if over is None else over
    try:
        if xfail is not None and not (isinstance(xfail, str) and xfail.strip()):
            raise InvalidInput(f'xfail must be a non-empty string, as in xfail="erratum 3", not {xfail!r}.')
        _validate_citation(citation)
        conditions: Any = given
        if isinstance(given, Sequence) and not isinstance(given, str):
            conditions = _convert_conditions(given)
        over = _bind_domains(over)
        expansion = expand_relation(relation, over, conditions)
        domains = _bind_domains(expansion.over)
        validate_claim(expansion.relation, domains, expansion.given, says)
        validate_dimensions(get_claim_dimensions(expansion.relation, domains, expansion.given), domains)
        label = _label_relation(relation, expansion)
    except InvalidInput as error:
        return _register_claim(Claim(equal(), error=str(error)))
    return _register_claim(
        Claim(
            expansion.relation,
            domains,
            tuple(expansion.given),
            says,
            xfail=xfail or "",
            citation=citation,
            label=label,
            generate_variants=partial(generate_relation_variants, relation, over, conditions)
            if label
            else tuple,
        )
    )


def counterexample(
    claim: Claim, at: Mapping[Variable, Any] | None = None, says: str = "", *, citation: str = ""
) -> Claim:
    """The claim that `claim` is false at the point `at`. `citation` defaults to that of `claim`."""
    try:
        _validate_citation(citation)
        if not isinstance(claim, Claim) or claim.is_counterexample:
            raise InvalidInput(
                "counterexample() takes an ordinary claim: counterexample(claim(...), at={...})."
            )
        point = parse_point(claim, {} if at is None else at)
    except InvalidInput as error:
        negation = Claim(equal(), error=str(error))
    else:
        says = says or (claim.says and f"False: {claim.says}")
        negation = replace(claim, false_at=point, says=says, citation=citation or claim.citation, xfail="")
    if isinstance(claim, Claim):
        mark_used(claim)
    return _register_claim(negation)


def mark_used(claim: Claim) -> None:
    """Record that the caller is responsible for `claim`, so that it is not checked automatically."""
    if frame := _find_import_frame():
        _get_registry(frame).used.add(claim)
    _used_claims.add(claim)


def is_used(claim: Claim) -> bool:
    """Whether `mark_used` has been called on `claim` anywhere in this process."""
    return claim in _used_claims


def parse_point(claim: Claim, at: Mapping[Any, Any]) -> dict[str, Any]:
    """Return the exact values of `at`, whose keys are symbols or names, by name and in the order of `over`.

    A symbol with an `observed` domain is optional, must have its observed value, and is omitted.
    A dimension that a matrix implies is optional.
    """
    if claim.error:
        raise InvalidInput(claim.error)
    fixed_values = {str(symbol): domain.fixed_value for symbol, domain in claim.over.items()}
    names = [name for name, value in fixed_values.items() if value is None]
    if isinstance(claim.relation, Computes) and isinstance(at, Mapping):
        at = {key: parse_floats(value) for key, value in at.items()}
    values = {str(key): _parse_value(value) for key, value in at.items()} if isinstance(at, Mapping) else None
    point = complete_values(claim.over, values or {})
    if values is None or len(values) != len(at) or not set(names) <= set(point) <= set(fixed_values):
        template = ", ".join(f"{name}: ..." for name in names)
        raise InvalidInput(f"at must give a value to each symbol of the claim: at={{{template}}}.")
    for name, value in point.items():
        if fixed_values[name] not in (None, value):
            raise InvalidInput(f"at gives {name} = {value}, but its observed value is {fixed_values[name]}.")
    return {name: convert_rows(point[name]) for name in names}


def _validate_citation(citation: Any) -> None:
    if not isinstance(citation, str):
        raise InvalidInput(f'citation must be a string, as in citation="Lemma 7", not {citation!r}.')


def _bind_domains(over: Any) -> Any:
    """Malformed input is left for validation."""
    if not isinstance(over, Mapping):
        return over
    return {
        symbol: domain.bind_symbol(symbol) if isinstance(domain, Domain) else domain
        for symbol, domain in over.items()
    }


def _label_relation(relation: Any, expansion: Expansion) -> Label | None:
    """None if the relation has no abbreviation."""
    if expansion.label:
        return append_where_clause(expansion.label, expansion)
    if relation.sides == expansion.relation.sides:
        return None
    return append_where_clause(label_sides(relation), expansion)


def _convert_conditions(given: Sequence[Any]) -> list[Any]:
    """Convert SymPy's relations to chains. Any other value is left for validation."""
    conditions = [chain for condition in given for chain in convert_relation(condition)]
    for condition in conditions:
        if isinstance(condition, Ne):
            raise InvalidInput(f"given does not support {condition}. Write less(0, Abs(a - b)) for a ≠ b.")
    return conditions


def _parse_value(value: Any) -> Expr | tuple[Any, ...]:
    if isinstance(value, MatrixBase):
        value = value.tolist()
    if isinstance(value, list | tuple):
        return tuple(map(_parse_value, value))
    validate_expression(value := expand_abbreviations(to_exact(value)))
    if get_free_symbols(value) or value.is_Matrix:
        raise InvalidInput(f"at takes numbers, not {value}.")
    return value


def _register_claim(claim: Claim) -> Claim:
    import_frame = _find_import_frame()
    if claim.error and not import_frame:
        # During an import the error is deferred to the check, so that the module's other claims still load.
        raise InvalidInput(claim.error)
    caller = import_frame or sys._getframe(2)
    claim = replace(claim, file=caller.f_code.co_filename, line=caller.f_lineno, registry_index=None)
    if import_frame:
        built = _get_registry(import_frame).built
        claim = replace(claim, registry_index=len(built))
        built.append(claim)
    elif active_recordings and not caller.f_globals.get("__name__", "").startswith("poolproof."):
        # The claims that poolproof itself builds, such as those of document steps, are not the test's.
        active_recordings[-1].append(claim)
    return claim


def _find_import_frame() -> FrameType | None:
    """The innermost frame that runs a module's top level, if that module is being imported."""
    frame: FrameType | None = sys._getframe()
    while frame and frame.f_code.co_name != "<module>":
        frame = frame.f_back
    is_import = frame and frame.f_globals.get("__spec__") and frame.f_globals["__name__"] != "__main__"
    return frame if is_import else None


def _get_registry(frame: FrameType) -> ClaimRegistry:
    registry: ClaimRegistry = frame.f_globals.setdefault(REGISTRY_NAME, ClaimRegistry())
    return registry
