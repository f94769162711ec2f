"""Each piece of notation, in a true step and in a false twin."""

import pytest
from document_helpers import check_text, get_verdicts

# A step with a placeholder @, what makes it true, and what makes it false.
TWINS = [
    (r"\frac{1}{x} + \frac{1}{y} = \frac{x @ y}{x y}", "+", "-"),
    (r"\frac12 + \frac13 = \frac@6", "5", "7"),
    (r"n (n + 1) = n^2 @ n", "+", "-"),
    (r"\sqrt[3]{8 x^3} = @ x", "2", "4"),
    (r"|x - y|^2 = (y @ x)^2", "-", "+"),
    (r"1/2 \, x = \frac{x}{@}", "2", "3"),
    (r"x \cdot -\frac{1}{2} = @\frac{x}{2}", "-", "+"),
    (r"\ln 2 \pi = \ln 2 @ \ln \pi", "+", "-"),
    (r"\ln \lambda^x = x \ln \lambda @", "", "+ 1"),
    (r"\log_2 8 x = @ + \log_2 x", "3", "4"),
    (r"\sin^2 x + \cos^2 x = @", "1", "2"),
    (r"\exp\left[ x \right] \exp\{ y \} = \mathrm{e}^{x @ y}", "+", "-"),
    (r"\Gamma(x + 1) = @ \Gamma(x)", "x", "(x + 1)"),
    (r"\mathrm{B}(a, b) = \frac{\Gamma(a) \Gamma(b)}{\Gamma(a + b @)}", "", "+ 1"),
    (r"\sum_{k=0}^{n} {n \choose k} = @^n", "2", "3"),
    (r"\sum_{k=0}^\infty \frac{x^k}{k!} = e^{@x}", "", "2"),
    (r"\sum_{i=1}^n (y_i - \bar{y})^2 = \sum_{i=1}^n y_i^2 @ n \bar{y}^2", "-", "+"),
    (r"\sum_{i=1}^n x_i - y_i = \sum_{j=1}^n x_j @ \sum_{j=1}^n y_j", "-", "+"),
    (r"\prod_{i=1}^n e^{y_i} \cdot c = c \exp\left( @\sum_{i=1}^n y_i \right)", "", "-"),
    (r"\sum_{k \ge 1} 2^{-k} = @", "1", "2"),
    (r"\sum_{i=1}^n -x_i = @\sum_{i=1}^n x_i", "-", "+"),
    (r"\int_0^a x + 1 \, dx = \frac{a^2}{@} + a", "2", "3"),
    (r"\int_1^a \frac{dt}{t} = @ \ln a", "", "2"),
    (r"\int_0^a dx \, x^2 = a^3/@", "3", "2"),
    (r"\int_0^1 z \, \mathrm{d}(3 z) = @/2", "3", "1"),
    (r"\int_0^\infty e^{-\lambda x} \mathrm{d}x = @/\lambda", "1", "2"),
    (r"\int x e^x \, dx = (x @ 1) e^x + C", "-", "+"),
    (r"\left[ x^2 \right]_a^b = b^2 @ a^2", "-", "+"),
    (r"\left. x^3 \right|_{x=1}^{2} = @", "7", "8"),
    (r"\frac{d}{dx} x \ln x = \ln x @ 1", "+", "-"),
    (r"\frac{\partial^2}{\partial x \partial y} (x^2 y^2) = @ x y", "4", "2"),
    (r"\frac{\mathrm{d}}{\mathrm{d}\sigma^2} \ln \sigma^2 = \frac{@}{\sigma^2}", "1", "2"),
    (r"\lim_{x \to 0} \frac{\sin 3x}{x} = @", "3", "1"),
    (r"\mathcal{N}(x; 0, s^2) = \frac{e^{-x^2/(2 s^2)}}{\sqrt{@ \pi s^2}}", "2", "4"),
    (r"2 (x^\mathrm{T} A x + 1) = 2 x^\mathrm{T} A x + @", "2", "1"),
    (r"\ln(1 - x^2) = @ \ln(1 - x^2)", "1 \\cdot", "\\ln"),
    (r"1 + 2 + \dots + n = n (n @ 1)/2", "+", "-"),
    (r"1 + 3 + \cdots + (2 n - 1) = n^@", "2", "3"),
    (r"1 + 2 + ... + 2^n = 2^{n + 1} @ 1", "-", "+"),
    (r"(1 - x) (1 + x + x^2 + \dots + x^{n-1}) = 1 - x^{n @}", "", "+ 1"),
    (r"n (n - 1) \cdots 2 \cdot 1 = (n @)!", "", "+ 1"),
    (r"a (a + 1) \cdots (a + n - 1) = \Gamma(a + n @)/\Gamma(a)", "", "- 1"),
    (r"c u_1 \times \dots \times c u_m = c^{m @} u_1 \cdots u_m", "", "+ 1"),
    (r"\frac{x_1}{n} + \dots + \frac{x_n}{n} = \frac{@}{n} \sum x_i", "1", "2"),
    (r"1 - u_1 - \dots - u_{n-1} - u_n = 1 @ \sum_{j=1}^n u_j", "-", "+"),
    (r"\prod_{j=1}^m a^{z_j} = a^{@\sum z_j}", "", "-"),
    (r"\sum (x_i - c)^2 = \sum x_i^2 - @ c \sum x_i + n c^2", "2", "3"),
    (r"\sum_{i=1}^n x_i^2 @ \left(\sum x_i\right)^2/n = \sum (x_i - \bar x)^2", "-", "+"),
    (r"\sum_{i=1}^n x_i @ \sum y_i = \sum (x_i - y_i)", "-", "+"),
    (r"\prod_{i=1}^n a_i \prod b_i = \prod (a_i b_i^@)", "1", "2"),
    (r"\partial_x (x^3 y) = @ x^2 y", "3", "2"),
    (r"\sqrt{2 \pi} {\cal N}(x; 0, 1) = e^{-x^2/@}", "2", "4"),
    (r"\frac{\cancel{x} y}{\cancel{x}} + y = @ y", "2", "3"),
    (r"\ln \prod_k u_k = @\sum_k \ln u_k", "", "-"),
    (r"\sum_{1 \le k \le n} 2 k = n (n @ 1)", "+", "-"),
    (r"@ |x| = \begin{cases} 2 x, & \text{if } x \ge 0, \\ -2 x & \text{otherwise}. \end{cases}", "2", "3"),
    (r"\tanh^{-1} x = \frac{1}{@} \ln \frac{1 + x}{1 - x}", "2", "3"),
    (r"\cos^n x \cos x = (\cos x)^{n @ 1}", "+", "-"),
    (r"u^* u^{*2} = {u^{\star}}^@", "3", "2"),
    (r"u^{\prime 2} u' = (u^\prime)^@", "3", "2"),
    (r"\text{exp}(x)^2 = \text{exp}(@ x)", "2", "3"),
    (r"g (1 - g) = g @ g^2", "-", "+"),
    (r"\sqrt{2} \approx @", "1.414", "1.416"),
    (r"\frac{1}{3} = @", "0.333", "0.343"),
]


@pytest.mark.parametrize(("step", "true_value", "false_value"), TWINS, ids=[twin[0] for twin in TWINS])
def test_true_step_holds_and_false_twin_fails(step, true_value, false_value):
    (true,) = check_text(f"$${step.replace('@', true_value)}$$")
    (false,) = check_text(f"$${step.replace('@', false_value)}$$")
    assert true.verdict.holds, true.reason
    assert false.verdict.is_failure, false.reason


@pytest.mark.parametrize(
    "step",
    [
        r"1 + 3 + \dots + n = (n + 1)^2/4",
        r"n (n - 2) \cdots 1 = 2^n",
        r"1 - \frac{1}{2} + \dots + \frac{1}{n} = 1/n",
        r"x_2 + x_4 + \dots + x_n = n x_2",
        r"1 + x + x^2 + \dots = 1/(1 - x)",
        r"x + 1 = \begin{cases} 1 & x = 0 \\ x + 1 & \text{otherwise} \end{cases}",
        r"x y \propto_z x",
        r"\unknown{x} + 1 = 1 + \unknown{x}",
        r"2^10 + 0 = 1024",
        r"2\frac{1}{2} = 1",
        r"5!! = 15",
        r"2 \cdot 500 = 1,000",
        r"(x + 1 = x + 1",
        r"x + \pm 1 = x",
        r"2 x \, dx = du",
        r"\ln^{-1} x = 1/\ln x",
        r"O(n) + O(n) = O(n)",
        r"3 + 4 = 1 \quad (\text{mod } 6)",
        r"1/3 = 0.\overline{3}",
    ],
)
def test_unsupported_notation_is_unread(step):
    assert get_verdicts(f"$${step}$$") == "unread"


@pytest.mark.parametrize(
    "step",
    [
        r"f(x + y) = f(x) + f(y)",
        r"\mathrm{E}[X Y] = \mathrm{E}[X] \mathrm{E}[Y]",
        r"\int_0^1 f(x) \, dx = f(x)",
        r"\frac{dy}{dx} = 0",
        r"\frac{dy}{dx} = \frac{y}{x}",
        r"\sum_{i=1}^n y_i = n y_i",
        r"\sum_{i=1}^n p_i = 1",
        r"e^{i x} = \cos x + i \sin x",
        r"P(A) > 0",
        r"x^2 - 4 = 0",
    ],
)
def test_step_with_opaque_names_is_undecided(step):
    assert get_verdicts(f"$${step}$$") == "undecided"


def test_density_is_zero_outside_stated_interval():
    text = r"Let $f(x) = 2 x$ for $0 < x < 1$." "\n\n" r"$$\int_{-\infty}^\infty x f(x) \, dx = @/3$$"
    assert check_text(text.replace("@", "2"))[-1].verdict.holds
    assert not check_text(text.replace("@", "1"))[-1].verdict.holds


def test_distant_definition_of_entry_does_not_hide_error():
    sections = "# Model\n\nLet $u_k = g(z_k)$, where $g(z) = \\unknown{z}$.\n\n# Algebra\n\n"
    text = sections + r"$$\prod_{k=1}^K a^{u_k} = \exp\left(@ \ln(a) \sum_{k=1}^K u_k\right)$$"
    assert check_text(text.replace("@", ""))[-1].verdict.holds
    assert check_text(text.replace("@", "2"))[-1].verdict.is_failure
