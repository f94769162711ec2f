from pathlib import Path

import pytest

from poolproof.execution import user_cache
from poolproof.execution.user_cache import compute_fingerprint, locate_user_cache


@pytest.mark.parametrize("name", ["module.py", "grammar.lark"])
def test_fingerprint_covers_source(tmp_path, name):
    (tmp_path / "package").mkdir()
    (tmp_path / "package" / name).write_text("first")
    fingerprint = compute_fingerprint(tmp_path)
    assert compute_fingerprint(tmp_path) == fingerprint
    (tmp_path / "package" / name).write_text("other")
    assert compute_fingerprint(tmp_path) != fingerprint


def test_fingerprint_covers_versions(monkeypatch):
    fingerprint = compute_fingerprint(user_cache.PACKAGE_DIRECTORY)
    monkeypatch.setattr("poolproof.execution.provenance.version", lambda _: "0")
    assert compute_fingerprint(user_cache.PACKAGE_DIRECTORY) != fingerprint


def test_relative_cache_directory_disables_cache(monkeypatch):
    monkeypatch.setattr(user_cache, "user_cache_path", lambda *_, **__: Path("cache"))
    assert locate_user_cache() is None
