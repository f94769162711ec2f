"""Adapters from `CheckItem` to pytest's collectors and items."""

import os
from pathlib import Path
from typing import Any

import pytest

from poolproof.claims.claim import Claim, is_used
from poolproof.claims.results import Verdict
from poolproof.collection.bindings import find_bindings
from poolproof.collection.discovery import load_file
from poolproof.collection.items import CheckItem
from poolproof.collection.python_modules import ModuleItem, collect_claims, collect_imported_claims
from poolproof.errors import InvalidInput
from poolproof.execution.item_runner import run_item
from poolproof.pytest_plugin.stash_keys import (
    IDENTITY_KEY,
    IS_CHECKED_KEY,
    KIND_PROPERTY,
    SETTINGS_KEY,
    ItemIdentity,
)
from poolproof.reporting.audit_summary import ItemResult
from poolproof.reporting.text import sanitize_text

UNUSED_CLAIM_HINT = (
    "The test did not check this claim, so it was checked when the test returned. "
    "To disable this, use @pytest.mark.poolproof_no_autocheck or set poolproof_autocheck = false."
)


class ClaimItem(pytest.Item):
    def __init__(self, *, check_item: CheckItem, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.check_item = check_item
        self.stash[IDENTITY_KEY] = self._get_identity()
        if isinstance(check_item, ModuleItem):
            for mark in check_item.marks:
                self.add_marker(getattr(pytest.mark, mark.name).with_args(*mark.args, **mark.kwargs))

    def _get_identity(self) -> ItemIdentity:
        claim = self.check_item.claim
        if isinstance(self.check_item, ModuleItem) and claim is not None and claim.registry_index is not None:
            source_path = Path(claim.file).resolve()
            return ItemIdentity((source_path, claim.registry_index), source_path != self.path.resolve())
        if self.check_item.is_step:
            file = self.check_item.file
            key = Path(file).resolve(), self.check_item.id.removeprefix(file)
            return ItemIdentity(key, is_fallback=not self.check_item.included_from)
        return ItemIdentity((self.path.resolve(), self.name), is_fallback=False)

    def runtest(self) -> None:
        item_result = _run_item(self.check_item, self.config)
        result = item_result.result
        self.user_properties += [("verdict", str(result.verdict)), ("examples", result.examples)]
        self.user_properties.append((KIND_PROPERTY, str(item_result.kind)))
        self.stash[IS_CHECKED_KEY] = result.verdict.holds or result.verdict.is_failure
        if message := _get_failure_message(item_result):
            raise _build_failure(message)
        if reason := _get_xfail_reason(self.check_item):
            pytest.xfail(sanitize_text(reason))
            # With --runxfail, pytest.xfail returns.
            raise _build_failure(item_result.format_details())
        if not result.verdict.holds:
            suggestion = f" (next: {item_result.next_step})" if item_result.next_step else ""
            pytest.skip(sanitize_text(f"{item_result.format_heading()}: {result.reason}{suggestion}"))

    def reportinfo(self) -> tuple[Path, int, str]:
        return Path(self.check_item.file).absolute(), self.check_item.line - 1, self.check_item.id


class LoadErrorItem(pytest.Item):
    """A failing item for a file that cannot be loaded. A collection error would abort the entire run."""

    def __init__(self, *, message: str, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.message = message

    def runtest(self) -> None:
        raise _build_failure(self.message)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.path.name


class ClaimFile(pytest.File):
    def collect(self) -> list[pytest.Item]:
        try:
            return _wrap_items(self, load_file(Path(os.path.relpath(self.path))).items)
        except InvalidInput as error:
            return [LoadErrorItem.from_parent(self, name="loading", message=str(error))]


def collect_test_module(module: pytest.Module) -> list[pytest.Item]:
    namespace, path = vars(module.obj), Path(os.path.relpath(module.path))
    return _wrap_items(module, collect_claims(namespace, path) + collect_imported_claims(namespace, path))


def check_unused_claims(test: pytest.Function, built_claims: list[Claim]) -> None:
    """Check the unused claims that `test` built or received as arguments, and fail it if one fails."""
    messages = []
    for claim in dict.fromkeys([*built_claims, *find_bindings(test.funcargs)]):
        if is_used(claim):
            continue
        file = os.path.relpath(claim.file)
        item = ModuleItem(id=f"{test.path.stem}::{test.name}", file=file, line=claim.line, claim=claim)
        if message := _get_failure_message(_run_item(item, test.config)):
            # `poolproof audit` cannot select a claim that is local to a function.
            messages += [line for line in message.splitlines() if not line.startswith("  replay:")]
    if messages:
        raise _build_failure("\n".join([*messages, UNUSED_CLAIM_HINT]))


def _run_item(item: CheckItem, config: pytest.Config) -> ItemResult:
    settings = config.stash[SETTINGS_KEY]
    try:
        return ItemResult(item, run_item(item, settings), settings)
    except InvalidInput as error:
        raise _build_failure(str(error)) from None


def _get_xfail_reason(item: CheckItem) -> str:
    return "" if item.claim is None else item.claim.xfail


def _get_failure_message(item_result: ItemResult) -> str | None:
    """Return None if the result is acceptable. For a claim with `xfail`, only `refuted` is."""
    result = item_result.result
    if reason := _get_xfail_reason(item_result.item):
        if result.verdict is Verdict.REFUTED and not result.reason_code.is_error:
            return None
        return f"{item_result.format_details()}\nxfail={reason!r} requires the verdict refuted."
    return item_result.format_details() if item_result.is_failure else None


def _wrap_items(parent: pytest.Collector, check_items: list[CheckItem]) -> list[pytest.Item]:
    # pytest parses a string nodeid as it parses the --lf cache, so that names with brackets compare equal.
    return [
        ClaimItem.from_parent(parent, name=item.name, nodeid=f"{parent.nodeid}::{item.name}", check_item=item)
        for item in check_items
    ]


def _build_failure(message: str) -> BaseException:
    return pytest.fail.Exception(sanitize_text(message), pytrace=False)
