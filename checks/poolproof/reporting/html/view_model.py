"""The expensive parts of an item's HTML, computed in a worker process: typeset formulas and the plot."""

import re
from dataclasses import dataclass, replace

from markupsafe import Markup

from poolproof.claims.claim import Claim
from poolproof.claims.printing import typeset_conditions, typeset_point
from poolproof.engine.internal_errors import report_internal_error
from poolproof.reporting.audit_summary import ItemResult
from poolproof.reporting.html.line_breaking import FormulaLayout, lay_out_formula
from poolproof.reporting.plots.model import Plot
from poolproof.reporting.plots.selection import illustrate_claim
from poolproof.reporting.plots.svg import render_svg

MULTILINE_ENVIRONMENT = re.compile(r"\\(begin|substack)")
"""A step's source has no row or column separators, so typesetting these would concatenate their cells."""
LARGE_POWER_OF_TEN = re.compile(r"(?<![\w.])1(0{7,})(?![\w.^!])")
LIST_SEPARATOR = r",\ "


@dataclass(frozen=True)
class ItemView:
    source: FormulaLayout | None = None
    """A document step as written."""
    relation: FormulaLayout | None = None
    qualifier: FormulaLayout | None = None
    """The clause after the relation: its conditions, or the point of a counterexample."""
    domain: FormulaLayout | None = None
    """For a counterexample, the domain of the claim that it refutes."""
    witness: FormulaLayout | None = None
    proof_formulas: tuple[FormulaLayout | None, ...] = ()
    """The formula of each of `Result.proof_steps`. Empty if the worker crashed."""
    constant_sides: tuple[float, ...] = ()
    plot: Plot | None = None
    svg: Markup | None = None


def build_item_view(item_result: ItemResult) -> ItemView:
    item, result = item_result.item, item_result.result
    has_typesettable_source = item.source and not MULTILINE_ENVIRONMENT.search(item.source)
    view = ItemView(
        source=lay_out_formula(item.source) if has_typesettable_source else None,
        witness=_lay_out(typeset_point(result.printed_witness), is_list=True),
        proof_formulas=tuple(_lay_out(step.latex) for step in result.proof_steps),
    )
    claim = item.get_checked_claim(result)
    if result.has_general_statement:
        return view
    if claim is None:
        return replace(view, relation=_lay_out(result.latex, is_list=True))
    view = _add_statement(view, claim)
    return _add_plot(view, claim, item_result) if _is_plottable(claim, item_result) else view


def _add_statement(view: ItemView, claim: Claim) -> ItemView:
    conditions = LIST_SEPARATOR.join(typeset_conditions(claim.over, claim.given))
    if not claim.is_counterexample:
        qualifier_latex = rf"\text{{for }} {conditions}" if conditions else ""
    else:
        view = replace(view, domain=_lay_out(conditions, is_list=True))
        location = rf"\text{{ at }} {typeset_point(claim.false_at)}" if claim.false_at else ""
        qualifier_latex = rf"\text{{is false}}{location}"
    qualifier = _lay_out(qualifier_latex, is_list=True)
    if qualifier_latex and qualifier is None:
        # Without its qualifier, the relation would state a different claim.
        return view
    return replace(view, relation=_lay_out(claim.relation_latex), qualifier=qualifier)


def _lay_out(latex: str, is_list: bool = False) -> FormulaLayout | None:
    """Lay out generated LaTeX, with each large power of ten in exponent notation."""
    if not latex:
        return None
    return lay_out_formula(LARGE_POWER_OF_TEN.sub(lambda match: f"10^{{{len(match[1])}}}", latex), is_list)


def _is_plottable(claim: Claim, item_result: ItemResult) -> bool:
    result = item_result.result
    if result.verdict.holds or result.verdict.is_failure:
        return True
    # With an uncertain interpretation or uncertain constants, differing curves would suggest a refutation.
    return bool(claim.over) and not item_result.item.is_step and not result.reason_code.is_error


def _add_plot(view: ItemView, claim: Claim, item_result: ItemResult) -> ItemView:
    try:
        constant_sides, plot = illustrate_claim(claim, item_result.result, item_result.settings)
        svg = render_svg(plot) if plot else None
    except Exception as error:
        # Plots do not affect verdicts, so the report is still written.
        report_internal_error(error)
        return view
    return replace(view, constant_sides=constant_sides, plot=plot, svg=svg)
