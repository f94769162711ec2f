"""Generated input: expressions come back as they were written, and nothing crashes the reader."""

import pytest
import sympy
from document_helpers import check_text, load_text
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from poolproof import InvalidInput
from poolproof.claims.results import Verdict
from poolproof.settings import Settings

FUZZ = settings(
    max_examples=150,
    derandomize=True,
    database=None,
    deadline=None,
)
NAMES = {"x": "x", "y_0": "y_0", r"\theta": "theta", r"\hat{\beta}_1": "betahat_1"}
LEAVES = st.one_of(
    st.sampled_from([(latex, sympy.Symbol(name)) for latex, name in NAMES.items()]),
    st.integers(1, 99).map(lambda number: (str(number), sympy.Integer(number))),
)
UNARY = [
    (r"\left(-@\right)", lambda a: -a),
    (r"\sqrt{@}", sympy.sqrt),
    (r"{\exp\left[@/100\right]}", lambda a: sympy.exp(a / 100)),
    (r"{\sin(@)}", sympy.sin),
    (r"{@}^2", lambda a: a**2),
    (r"\left|@\right|", sympy.Abs),
]
BINARY = [
    (r"(@ + @)", lambda a, b: a + b),
    (r"\big[@ - @\big]", lambda a, b: a - b),
    (r"(@ \cdot @)", lambda a, b: a * b),
    (r"((@ + 1) \, (1 + @))", lambda a, b: (a + 1) * (1 + b)),
    (r"\frac{@}{@}", lambda a, b: a / b),
    (r"(@ / @)", lambda a, b: a / b),
]


def apply_template(rule, *operands):
    template, build = rule
    for latex, _ in operands:
        template = template.replace("@", latex, 1)
    return template, build(*(value for _, value in operands))


EXPRESSIONS = st.recursive(
    LEAVES,
    lambda inner: (
        st.builds(apply_template, st.sampled_from(UNARY), inner)
        | st.builds(apply_template, st.sampled_from(BINARY), inner, inner)
    ),
    max_leaves=6,
)
POINT = {sympy.Symbol(name): sympy.Rational(7 + 4 * count, 13) for count, name in enumerate(NAMES.values())}


def assert_read_as(latex, expected):
    assume(not any(part.has(sympy.I, sympy.zoo, sympy.nan) for part in sympy.preorder_traversal(expected)))
    value = expected.xreplace(POINT).evalf(30)
    assume(value.is_real)
    (item,) = load_text(f"$$ {latex} + 0 = 0 $$")
    assert item.claim is not None
    assert abs(item.claim.relation.sides[0].xreplace(POINT).evalf(30) - value) <= abs(value) / 10**20 + 1e-25


@pytest.mark.slow
@FUZZ
@given(EXPRESSIONS)
def test_generated_expression_round_trips(generated):
    assert_read_as(*generated)


@pytest.mark.slow
@FUZZ
@given(EXPRESSIONS)
def test_sympy_latex_round_trips(generated):
    expected = generated[1]
    assume(not expected.has(sympy.re, sympy.im, sympy.arg, sympy.conjugate))
    assert_read_as(sympy.latex(expected), expected)


PIECES = r"""
    x y n i d e f 0 1 2.5 + - = = < \le \to \in \approx ( ) [ ] { } { } | ^ _ ! ' , ; / & \\ $ $$ \cdot
    \frac \sqrt \ln \exp \sum \sum_{i=1}^n \prod_{i=1}^n \int \int_0^1 dx \lim_{x\to0} \infty \frac{d}{dx}
    \left \right \left. \hat \mathrm \text{for} \quad \choose \Gamma( y_i ^T \begin{split} \end \overset
    \def\a \a <!-- --> poolproof \min(x,y) \sim θ ² \max
    \dots \cdots t_1 t_n \propto \propto_ \underset \sum_i \prod \begin{cases} \end{cases} ^{* \prime ^{-1}
""".split()  # noqa: SIM905


@pytest.mark.slow
@settings(FUZZ, max_examples=600)
@given(
    st.lists(st.sampled_from(PIECES), max_size=8),
    st.sampled_from(["=", r"\propto"]),
    st.lists(st.sampled_from(PIECES), max_size=5),
)
def test_random_tokens_cause_no_internal_error(left, sign, right):
    try:
        items = load_text(f"$$ {' '.join(left)} {sign} {' '.join(right)} $$")
    except InvalidInput as error:
        assert "notes.md:1" in str(error)  # noqa: PT017
        return
    for item in items:
        assert item.line == 1
        assert not item.run(Settings(examples=10)).reason_code.is_error


@pytest.mark.slow
@settings(FUZZ, max_examples=25)
@given(EXPRESSIONS)
def test_generated_false_step_never_holds(generated):
    latex, _ = generated
    (result,) = check_text(f"$$ {latex} + 1 = {latex} + 2 $$")
    assert not result.verdict.holds
    assert not result.reason_code.is_error


# Each template is positive if its operands are. `#` is the index of a term.
POSITIVE_TEMPLATES = [
    r"(@ + @)",
    r"(@ \cdot @)",
    r"\frac{@}{@}",
    r"\sqrt{@ + @}",
    r"\ln(2 + @ + @)",
    r"(@^2 + @)",
]
POSITIVE_TERMS = st.recursive(
    st.sampled_from(["{u_{#}}", "{a^*}", r"\theta", "3"]),
    lambda inner: st.builds(
        lambda template, first, second: template.replace("@", "{%s}") % (first, second),
        st.sampled_from(POSITIVE_TEMPLATES),
        inner,
        inner,
    ),
    max_leaves=3,
)
# @ is a term with no index, and @1, @2, @i and @n are indexed ones. The identities hold if ? is 2.
IDENTITIES = [
    r"(@ + 1)^2 = @^2 + ? \cdot @ + 1",
    r"\ln(@ + 1)^2 + 0 = ? \ln(@ + 1)",
    r"2 \cdot (@1 + @2 + \dots + @n) = ? \sum_{i=1}^n @i",
    r"e^{@1} \cdots e^{@n} = \exp\left(\frac{?}{2} \sum_{i=1}^n @i\right)",
    r"\sum_{i=1}^n (@i + 2) = \sum_i @i + ? n",
    r"2 \cdot @ = \begin{cases} ? \cdot @ & \theta < 1 \\ ? \cdot @ & \text{otherwise} \end{cases}",
    r"c \cdot @ \cdot t^2 e^{t \cdot @} \propto_t t^? e^{t \cdot @}",
]


def instantiate_identity(identity, term):
    for index in "12in":
        identity = identity.replace(f"@{index}", f"({term} + u_#)".replace("#", index))
    return identity.replace("@", f"({term.replace('#', '0')} + v)")


@pytest.mark.slow
@pytest.mark.parametrize("identity", IDENTITIES)
@settings(FUZZ, max_examples=6)
@given(term=POSITIVE_TERMS)
def test_generated_identity_never_fails_and_false_twin_never_holds(identity, term):
    step = instantiate_identity(identity, term)
    (true,) = check_text(f"$$ {step.replace('?', '2')} $$")
    (false,) = check_text(f"$$ {step.replace('?', '3')} $$")
    assert true.verdict is not Verdict.UNREAD, true.reason
    assert not true.verdict.is_failure, true.reason
    assert not false.verdict.holds
    assert not true.reason_code.is_error
    assert not false.reason_code.is_error
