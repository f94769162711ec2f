"""Encoding of sign queries in QF_NRA, which z3 decides by nlsat (Jovanović and de Moura, IJCAR 2012).

A subexpression that is not a rational function is abstracted by a fresh variable, which true axioms
constrain. So `unsat` is a proof, whereas a model can be spurious.
"""

from collections.abc import Callable, Iterator, Mapping
from functools import reduce
from operator import add, mul

import z3
from sympy import Expr, Pow, Rational, Symbol, sqrt

from poolproof.ir.exceptions import InconclusiveError
from poolproof.ir.functions import get_spec
from poolproof.ir.nodes import SignSwitch
from poolproof.ir.traversal import get_free_symbols, get_symbol_name
from poolproof.prover.answers import PROVED, UNKNOWN, Countermodel, QueryAnswer, QueryStatus
from poolproof.symbolic.laurent_polynomials import solve_quadratic
from poolproof.symbolic.sign_inference import ALL_SIGNS, Signs

SOLVER_RESOURCE_LIMIT = 150_000
"""In z3's deterministic units, so that an answer does not depend on the machine."""
SOLVER_TIMEOUT_MS = 4000
"""For the phases of z3 that the resource limit does not count."""
MAX_RATIONAL_BITS = 10_000
"""z3 reads numbers as text, and Python refuses to print an integer of over 4300 digits."""
MAX_POLYNOMIAL_DEGREE = 24
MAX_ROOT_DEGREE = 6
"""Higher powers and roots are abstracted, since the cost of nlsat rises steeply with the degree."""
MODEL_DIGITS = 40
"""The accuracy of a model value whose algebraic degree is above 2."""

type EnclosureLookup = Callable[[Expr], tuple[Rational, Rational] | None]


class SmtSolver:
    def __init__(self, integer_symbols: frozenset[Symbol], get_enclosure: EnclosureLookup) -> None:
        self.integer_symbols = integer_symbols
        self.get_enclosure = get_enclosure
        self.context = z3.Context()
        self.terms: dict[Expr, z3.ArithRef] = {}
        self.axioms: dict[Expr, list[z3.BoolRef]] = {}
        """By atom: a symbol or an abstracted subexpression."""

    def check_signs(self, assumptions: Mapping[Expr, Signs], expr: Expr, signs: Signs) -> QueryAnswer:
        """Whether `assumptions` imply that the sign of `expr` is in `signs`."""
        solver = z3.SolverFor("QF_NRA", ctx=self.context)
        solver.set(rlimit=SOLVER_RESOURCE_LIMIT, timeout=SOLVER_TIMEOUT_MS, ctrl_c=False)
        constraints = [*assumptions.items(), (expr, ALL_SIGNS - signs)]
        solver.add(*(self._encode_signs(*constraint) for constraint in constraints))
        expressions = [*assumptions, expr]
        atoms = [atom for atom in self.axioms if any(expression.has(atom) for expression in expressions)]
        solver.add(*(axiom for atom in atoms for axiom in self.axioms[atom]))
        solver.add(*self._generate_monotonicity_axioms(atoms))
        result = solver.check()
        if result == z3.unsat:
            return PROVED
        if result == z3.sat:
            return QueryAnswer(
                QueryStatus.COUNTERMODEL, self._convert_model(solver.model(), expressions, atoms)
            )
        return QueryAnswer(QueryStatus.TIMEOUT) if solver.reason_unknown() == "timeout" else UNKNOWN

    def _convert_model(self, model: z3.ModelRef, expressions: list[Expr], atoms: list[Expr]) -> Countermodel:
        symbols = sorted(frozenset().union(*map(get_free_symbols, expressions)), key=str)
        values = {
            symbol: _convert_value(model.eval(self._encode_term(symbol), model_completion=True))
            for symbol in symbols
        }
        is_algebraic = all(atom.is_Symbol or _is_radical(atom) for atom in atoms)
        is_integral = all(values[symbol].is_Integer for symbol in self.integer_symbols & values.keys())
        return Countermodel(
            {get_symbol_name(symbol): value for symbol, value in values.items()}, is_algebraic and is_integral
        )

    def _encode_signs(self, expr: Expr, signs: Signs) -> z3.BoolRef:
        term = self._encode_term(expr)
        if self._is_integer_valued(expr):
            cases = {-1: term <= -1, 0: term == 0, 1: term >= 1}
        else:
            cases = {-1: term < 0, 0: term == 0, 1: term > 0}
        return z3.Or(*(cases[sign] for sign in sorted(signs)), self.context)

    def _is_integer_valued(self, expr: Expr) -> bool:
        if expr.is_Add or expr.is_Mul or (expr.is_Pow and expr.exp.is_Integer and expr.exp > 0):
            return all(map(self._is_integer_valued, expr.args))
        return bool(expr.is_Integer or expr in self.integer_symbols)

    def _encode_term(self, expr: Expr) -> z3.ArithRef:
        if expr not in self.terms:
            self.terms[expr] = self._encode_node(expr)
        return self.terms[expr]

    def _encode_node(self, expr: Expr) -> z3.ArithRef:
        if expr.is_Rational:
            if max(expr.p.bit_length(), expr.q.bit_length()) > MAX_RATIONAL_BITS:
                raise InconclusiveError(f"a rational number has more than {MAX_RATIONAL_BITS} bits")
            return z3.RealVal(str(expr), self.context)
        if expr.is_Add or expr.is_Mul:
            return reduce(add if expr.is_Add else mul, map(self._encode_term, expr.args))
        if isinstance(expr, SignSwitch):
            test, if_negative, if_zero, if_positive = map(self._encode_term, (expr.test, *expr.arms))
            return z3.If(test < 0, if_negative, z3.If(test == 0, if_zero, if_positive))
        if isinstance(expr, Pow) and expr.exp.is_Integer and abs(expr.exp) <= MAX_POLYNOMIAL_DEGREE:
            power = _build_power(self._encode_term(expr.base), abs(expr.exp.p))
            return power if expr.exp > 0 else 1 / power
        variable = z3.Real(f"atom{len(self.axioms)}", self.context)
        # Reserves the name, since building the axioms encodes the atoms inside `expr`.
        self.axioms[expr] = []
        self.axioms[expr] = self._build_axioms(expr, variable)
        has_positive_base = isinstance(expr, Pow) and expr.base.is_Rational and expr.base > 0
        if has_positive_base and not expr.exp.is_Rational and expr.exp.as_coeff_Mul()[0] < 0:
            # Otherwise 2**k and 2**-k would be unrelated unknowns.
            self.axioms[expr].append(variable * self._encode_term(Pow(expr.base, -expr.exp)) == 1)
        return variable

    def _build_axioms(self, atom: Expr, value: z3.ArithRef) -> list[z3.BoolRef]:
        """Constraints on the `value` of `atom`. They are satisfiable even where it is undefined."""
        if atom in self.integer_symbols:
            # A relaxation, since nonlinear integer arithmetic is undecidable.
            return [z3.Or(value == 0, value == 1, value >= 2, value <= -1)]
        if _is_radical(atom):
            base = self._encode_term(atom.base)
            value_power, base_power = _build_power(value, atom.exp.q), _build_power(base, abs(atom.exp.p))
            if atom.exp > 0:
                return [z3.Implies(base >= 0, z3.And(value >= 0, value_power == base_power))]
            return [z3.Implies(base > 0, z3.And(value > 0, value_power * base_power == 1))]
        if not get_free_symbols(atom) and (enclosure := self.get_enclosure(atom)):
            lower, upper = map(self._encode_term, enclosure)
            return [lower <= value, value <= upper]
        if isinstance(atom, Pow):
            base, exponent = self._encode_term(atom.base), self._encode_term(atom.exp)
            return [z3.Implies(base > 0, z3.And(value > 0, _equate_signs(value - 1, (base - 1) * exponent)))]
        spec = get_spec(type(atom))
        if spec is None or spec.get_bounds is None:
            return []
        return [
            conclusion if premise is True else z3.Implies(premise, conclusion)
            for premise, conclusion in spec.get_bounds(value, self._encode_term(atom.args[-1]))
        ]

    def _generate_monotonicity_axioms(self, atoms: list[Expr]) -> Iterator[z3.BoolRef]:
        """For each pair of calls to one monotonic function, or of powers of one rational above 1."""
        nonconstant = [atom for atom in atoms if get_free_symbols(atom)]
        for index, left in enumerate(nonconstant):
            for right in nonconstant[:index]:
                if left.is_Pow and right.is_Pow:
                    yield from self._relate_powers(left, right)
                elif type(left) is type(right) and left.args[:-1] == right.args[:-1]:
                    yield from self._relate_calls(left, right)

    def _relate_powers(self, left: Pow, right: Pow) -> Iterator[z3.BoolRef]:
        if not (left.base == right.base and left.base.is_Rational and left.base > 1):
            return
        exponent_change = self._encode_term(left.exp) - self._encode_term(right.exp)
        yield _equate_signs(self.terms[left] - self.terms[right], exponent_change)
        offset = left.exp - right.exp
        if offset.is_Integer and abs(offset) <= MAX_POLYNOMIAL_DEGREE:
            yield self.terms[left] == self.terms[right] * self._encode_term(left.base**offset)

    def _relate_calls(self, left: Expr, right: Expr) -> Iterator[z3.BoolRef]:
        spec = get_spec(type(left))
        # Only a continuous function of the table is strictly monotonic.
        if spec is None or not spec.monotonicity or not spec.is_continuous:
            return
        premises = []
        for call in (left, right):
            conditions = spec.get_sufficient_conditions(*call.args)
            if conditions is None:
                return
            premises += [self._encode_term(condition) > 0 for condition in conditions]
        change = self._encode_term(left.args[-1]) - self._encode_term(right.args[-1])
        conclusion = _equate_signs(
            self.terms[left] - self.terms[right], change if spec.monotonicity > 0 else -change
        )
        yield z3.Implies(z3.And(*premises), conclusion) if premises else conclusion


def _equate_signs(left: z3.ArithRef, right: z3.ArithRef) -> z3.BoolRef:
    return z3.And((left > 0) == (right > 0), (left < 0) == (right < 0))


def _build_power(base: z3.ArithRef, exponent: int) -> z3.ArithRef:
    return reduce(mul, [base] * exponent)


def _is_radical(expr: Expr) -> bool:
    return bool(
        expr.is_Pow
        and expr.exp.is_Rational
        and 1 < expr.exp.q <= MAX_ROOT_DEGREE
        and abs(expr.exp.p) <= MAX_POLYNOMIAL_DEGREE
    )


def _convert_value(value: z3.ArithRef) -> Expr:
    """A model value: exact if it is rational or quadratic, and otherwise rounded to MODEL_DIGITS."""
    if not z3.is_algebraic_value(value):
        return Rational(value.as_fraction())
    approximation = Rational(value.approx(MODEL_DIGITS).as_fraction())
    match [Rational(coefficient.as_fraction()) for coefficient in value.poly()]:
        case [constant, linear, quadratic]:
            centre, discriminant = solve_quadratic(constant, linear, quadratic)
            return centre + sqrt(discriminant) if approximation > centre else centre - sqrt(discriminant)
    return approximation
