"""Annotations in the workflow command syntax of GitHub Actions."""

import os
from pathlib import Path

from poolproof.reporting.audit_summary import AuditSummary, ItemResult
from poolproof.reporting.text import sanitize_text


def format_annotations(summary: AuditSummary) -> str:
    lines = [_format_annotation("error", failure) for failure in summary.failures]
    lines += [_format_annotation("notice", failure) for failure in summary.expected_failures]
    if summary.minimum_count_error:
        lines.append(f"::error title=poolproof::{summary.minimum_count_error}")
    return "\n".join([*lines, summary.format_totals()])


def _format_annotation(level: str, failure: ItemResult) -> str:
    file = _escape_property(_get_repository_path(failure.item.file))
    title = _escape_property(f"poolproof: {failure.result.format_verdict()}")
    message = _escape_message(failure.format_details())
    return f"::{level} file={file},line={failure.item.line},title={title}::{message}"


def _get_repository_path(file: str) -> str:
    """Return `file` relative to the repository's root, or unchanged if it is in no repository."""
    path = Path(file).resolve()
    root = _find_repository_root(path)
    return file if root is None else path.relative_to(root).as_posix()


def _find_repository_root(path: Path) -> Path | None:
    work_trees = [parent for parent in path.parents if os.path.exists(parent / ".git")]
    variable = os.environ.get("GITHUB_WORKSPACE")
    if variable and (workspace := Path(variable).resolve()) in path.parents:
        # The checkout may be in a subdirectory of the workspace. Work trees inside it are submodules.
        return next((root for root in reversed(work_trees) if root.is_relative_to(workspace)), workspace)
    return next(iter(work_trees), None)


def _escape_message(text: str) -> str:
    return sanitize_text(text).replace("%", "%25").replace("\n", "%0A")


def _escape_property(text: str) -> str:
    return _escape_message(text).replace(":", "%3A").replace(",", "%2C")
