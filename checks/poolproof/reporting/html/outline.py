"""The structure of the report: a section for each file, and the index of citations."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from poolproof.claims.results import COUNTEREXAMPLE_LABEL, Verdict
from poolproof.collection.items import DeclarationRecord
from poolproof.reporting.audit_summary import ItemResult
from poolproof.reporting.html.view_model import ItemView

PARAGRAPH_SEPARATOR = re.compile(r"\n(?:[ \t]*\n)+")
PREFORMATTED_LINE = re.compile(r"^(\s|[-*] |\d+\. )| {3}", re.MULTILINE)
"""An indented line, a list item, or columns aligned with spaces."""


@dataclass(frozen=True)
class Article:
    element_id: str
    item_result: ItemResult
    view: ItemView


@dataclass(frozen=True)
class Paragraph:
    text: str
    is_preformatted: bool


@dataclass(frozen=True)
class Section:
    element_id: str
    file: str
    articles: list[Article] = field(default_factory=list)
    declarations: list[DeclarationRecord] = field(default_factory=list)

    @property
    def title(self) -> str:
        return (self.articles[0].item_result.item.module_name if self.articles else "") or self.file

    @property
    def paragraphs(self) -> list[Paragraph]:
        """The paragraphs of the module's docstring."""
        docstring = self.articles[0].item_result.item.module_docstring if self.articles else ""
        texts = filter(None, PARAGRAPH_SEPARATOR.split(docstring))
        return [Paragraph(text, bool(PREFORMATTED_LINE.search(text))) for text in texts]

    @property
    def label_counts(self) -> dict[str, int]:
        return count_labels(self.articles)


def count_labels(articles: Sequence[Article]) -> dict[str, int]:
    counts = Counter(article.item_result.label for article in articles)
    return {label: counts[label] for label in (*Verdict, COUNTEREXAMPLE_LABEL) if counts[label]}


def build_sections(articles: Sequence[Article], declarations: Sequence[DeclarationRecord]) -> list[Section]:
    files = dict.fromkeys(
        [article.item_result.item.file for article in articles] + [record.file for record in declarations]
    )
    sections = {file: Section(f"file-{number}", file) for number, file in enumerate(files, 1)}
    for article in articles:
        sections[article.item_result.item.file].articles.append(article)
    for record in declarations:
        sections[record.file].declarations.append(record)
    return list(sections.values())


def group_by_citation(articles: Sequence[Article]) -> dict[str, list[Article]]:
    """Return the articles of each citation, in natural sort order: ¶2 precedes ¶10."""
    groups = defaultdict(list)
    for article in articles:
        claim = article.item_result.item.claim
        if claim is not None and claim.citation:
            groups[claim.citation].append(article)
    return {citation: groups[citation] for citation in sorted(groups, key=_get_natural_sort_key)}


def _get_natural_sort_key(text: str) -> list[str | int]:
    parts = re.split(r"(\d+)", text.casefold())
    return [int(part) if index % 2 else part.strip() for index, part in enumerate(parts)]
