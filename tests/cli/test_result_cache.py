import json
from pathlib import Path

import pytest

DOCUMENT = "Let $f(x) = x^%d$.\n\nThen $f(3) = 9$.\n\nAlso $(a+b)^2 = a^2 + b^2$.\n"


@pytest.fixture(autouse=True)
def cache_directory(tmp_path_factory, monkeypatch):
    directory = tmp_path_factory.mktemp("cache")
    monkeypatch.delenv("POOLPROOF_NO_CACHE")
    monkeypatch.setattr("poolproof.execution.user_cache.user_cache_path", lambda *_, **__: directory)
    return directory


@pytest.fixture
def get_records(run_cli):
    return lambda *arguments: json.loads(run_cli("audit", *arguments, "--json").stdout)["claims"]


def test_second_audit_runs_no_task(get_records, monkeypatch):
    fresh = get_records("bounds.py")
    monkeypatch.setattr("poolproof.cli.audit.run_cached_item", lambda *_: pytest.fail("a task ran"))
    cached = get_records("bounds.py")
    assert [record["cached"] for record in fresh] == [False, False]
    assert [r | {"seconds": 0} for r in cached] == [r | {"seconds": 0, "cached": True} for r in fresh]


@pytest.mark.slow
def test_reports_count_cached_results(run_cli):
    assert "Reused" not in run_cli("audit", "bounds.py", "--html", "fresh.html").stdout
    assert "Reused 2 cached results." in run_cli("audit", "bounds.py", "--html", "cached.html").stdout
    fresh, cached = (Path(name).read_text("utf-8") for name in ("fresh.html", "cached.html"))
    assert "earlier run: 2 of 2" in cached
    assert cached.count("<svg") == fresh.count("<svg") > 0


def test_no_cache_neither_reads_nor_writes(get_records, cache_directory):
    get_records("bounds.py", "--no-cache")
    assert not list(cache_directory.iterdir())
    get_records("bounds.py")
    assert not any(record["cached"] for record in get_records("bounds.py", "--no-cache"))


def test_changed_definition_invalidates_unchanged_step(get_records):
    Path("notes.md").write_text(DOCUMENT % 2)
    fresh = get_records("notes.md")
    assert fresh[0]["verdict"] == "proved"
    assert [record["cached"] for record in get_records("notes.md")] == [True, True]
    Path("notes.md").write_text(DOCUMENT % 3)
    dependent, independent = get_records("notes.md")
    assert not dependent["cached"]
    assert dependent["verdict"] not in ("proved", "tested")
    assert independent | {"seconds": 0} == fresh[1] | {"seconds": 0, "cached": True}
