"""The pytest hooks. Every pytest run loads this module, so it imports the checker only on demand.

The deferred imports cannot be `lazy` imports: pytest reads every attribute of a plugin, which resolves them.
"""

import sys
from collections.abc import Generator
from functools import partial
from pathlib import Path
from typing import Any
from zlib import crc32

import pytest

from poolproof.claims import active_recordings
from poolproof.config import SETTINGS_KEYS, read_config
from poolproof.errors import InvalidInput
from poolproof.pytest_plugin.configured_paths import ConfiguredPathsPlugin
from poolproof.pytest_plugin.min_checked import MinCheckedPlugin
from poolproof.pytest_plugin.stash_keys import IDENTITY_KEY, IS_COLLECTED_KEY, KIND_PROPERTY, SETTINGS_KEY
from poolproof.settings import default_seed

NO_AUTOCHECK_MARKER = "poolproof_no_autocheck"


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addini("poolproof_paths", "Theorem modules, documents and directories to collect.", type="paths")
    parser.addini(
        "poolproof_autocheck",
        "Check the claims that a test function leaves unchecked.",
        type="bool",
        default=True,
    )
    for name in SETTINGS_KEYS:
        parser.getgroup("poolproof").addoption(
            f"--poolproof-{name}", type=int, help=f"Equivalent to poolproof audit --{name}."
        )


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line(
        "markers", f"{NO_AUTOCHECK_MARKER}: do not check the claims that this test leaves unchecked."
    )
    try:
        project_config = read_config(config.rootpath)
        overrides = {name: config.getoption(f"poolproof_{name}") for name in SETTINGS_KEYS}
        if overrides["seed"] is None:
            overrides["seed"] = _get_hypothesis_seed(config)
        config.stash[SETTINGS_KEY] = project_config.override_settings(**overrides)
    except InvalidInput as error:
        raise pytest.UsageError(str(error)) from None
    if overrides["seed"] is not None:
        config.add_cleanup(partial(default_seed.reset, default_seed.set(overrides["seed"])))
    paths = [path.resolve() for path in (*config.getini("poolproof_paths"), *project_config.paths)]
    if paths:
        config.pluginmanager.register(ConfiguredPathsPlugin(paths))
    if paths or project_config.has_explicit_min_checked:
        config.pluginmanager.register(MinCheckedPlugin(project_config.min_checked))
    for path in paths:
        if not path.exists():
            raise pytest.UsageError(f"poolproof is configured to collect {path}, which does not exist.")
    has_path_arguments = config.args_source is pytest.Config.ArgsSource.ARGS
    if not has_path_arguments and config.invocation_params.dir == config.rootpath:
        roots = [Path(argument).resolve() for argument in config.args]
        config.args += [str(path) for path in paths if not any(path.is_relative_to(root) for root in roots)]


def _get_hypothesis_seed(config: pytest.Config) -> int | None:
    """Return --hypothesis-seed, which can be any text, as a 64-bit integer."""
    if (text := config.getoption("hypothesis_seed", None)) is None:
        return None
    try:
        return int(text) % (1 << 64)
    except ValueError:
        return crc32(text.encode())


def _can_have_claims() -> bool:
    return "poolproof.claims.claim" in sys.modules


@pytest.hookimpl(wrapper=True)
def pytest_pycollect_makeitem(collector: pytest.Module | pytest.Class) -> Generator[None, Any, Any]:
    """Add the claims of a test module to the result for the first name that pytest inspects in it."""
    nodes = yield
    if (
        not isinstance(collector, pytest.Module)
        or IS_COLLECTED_KEY in collector.stash
        or not _can_have_claims()
    ):
        return nodes
    from poolproof.pytest_plugin.items import collect_test_module

    collector.stash[IS_COLLECTED_KEY] = True
    if nodes is None:
        return collect_test_module(collector)
    return collect_test_module(collector) + (nodes if isinstance(nodes, list) else [nodes])


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items: list[pytest.Item]) -> None:
    """Keep one item for each claim or step, preferably in the module that built it."""
    identities = {item: item.stash[IDENTITY_KEY] for item in items if IDENTITY_KEY in item.stash}
    items_by_key: dict[object, pytest.Item] = {}
    for item, identity in sorted(identities.items(), key=lambda pair: pair[1].is_fallback):
        items_by_key.setdefault(identity.key, item)
    items[:] = [
        item for item in items if item not in identities or items_by_key[identities[item].key] is item
    ]


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item: pytest.Item) -> Generator[None]:
    """Check the claims that a test function leaves unchecked."""
    active_recordings.append([])
    try:
        yield
    finally:
        built_claims = active_recordings.pop()
    is_enabled = item.config.getini("poolproof_autocheck") and not item.get_closest_marker(
        NO_AUTOCHECK_MARKER
    )
    if is_enabled and isinstance(item, pytest.Function) and _can_have_claims():
        from poolproof.pytest_plugin.items import check_unused_claims

        check_unused_claims(item, built_claims)


@pytest.hookimpl(wrapper=True)
def pytest_report_teststatus(report: pytest.TestReport) -> Generator[None, Any, Any]:
    """Label a counterexample in verbose output, where a bare PASSED would read as an endorsement."""
    status = yield
    if status and report.when == "call" and (KIND_PROPERTY, "counterexample") in report.user_properties:
        category, letter, word = status
        if report.passed and isinstance(word, str):
            return category, letter, f"{word} (counterexample)"
    return status
