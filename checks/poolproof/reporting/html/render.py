"""Renders the HTML report from Jinja templates."""

from collections.abc import Callable, Sequence
from functools import partial

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from poolproof.claims.printing import format_point, get_side_name
from poolproof.claims.results import Verdict
from poolproof.execution.provenance import get_versions, hash_inputs
from poolproof.reporting.audit_summary import AuditSummary
from poolproof.reporting.html.mathml import render_inline_math
from poolproof.reporting.html.outline import Article, build_sections, count_labels, group_by_citation
from poolproof.reporting.html.path_shortener import PathShortener
from poolproof.reporting.html.view_model import ItemView, build_item_view
from poolproof.reporting.text import format_count, format_line, sanitize_text

type TaskRunner = Callable[[Sequence[Callable[[], ItemView]], Callable[[int], ItemView]], list[ItemView]]
"""Takes the tasks and an `on_worker_crash` callback, and returns the results in task order."""


def render_report(summary: AuditSummary, run_tasks: TaskRunner) -> str:
    tasks = [partial(build_item_view, item_result) for item_result in summary.item_results]
    views = run_tasks(tasks, lambda _: ItemView())
    articles = [
        Article(f"claim-{number}", item_result, view)
        for number, (item_result, view) in enumerate(zip(summary.item_results, views, strict=True), 1)
    ]
    sections = build_sections(articles, summary.declarations)
    hashes = hash_inputs(summary.files)
    shortener = PathShortener([*hashes, *(section.file for section in sections)])
    template = _create_environment(shortener).get_template("page.html")
    return template.render(
        summary=summary,
        failures=[article for article in articles if article.item_result.is_failure],
        label_counts=count_labels(articles),
        sections=sections,
        citations=group_by_citation(articles),
        versions=get_versions(),
        hashes=hashes,
    )


def _create_environment(shortener: PathShortener) -> Environment:
    def finalize_value(value: object) -> str:
        # Not only locations hold paths: so does the message of an exception in a user's function.
        return value if isinstance(value, Markup) else sanitize_text(shortener.shorten_paths(str(value)))

    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=finalize_value,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "format_count": format_count,
        "format_line": format_line,
        "format_point": format_point,
        "render_math": render_inline_math,
        "shorten_paths": shortener.shorten_paths,
    }
    environment.globals |= {"Verdict": Verdict, "get_side_name": get_side_name}
    environment.tests["relocated"] = shortener.is_relocated
    return environment
