import pytest
from click.testing import CliRunner
from source_files import write_source

from poolproof.cli.options import main


@pytest.fixture(autouse=True)
def working_directory(tmp_path, monkeypatch):
    """A temporary working directory that contains bounds.py, with one true and one false claim."""
    monkeypatch.chdir(tmp_path)
    write_source(
        "bounds.py",
        """
        holds = claim(at_most(log(1 + x), x), over={x: positive})
        fails = claim(less(t, t**2), over={t: positive}, says="Squaring <b>enlarges</b>\\x1b[2J 100%.")
        """,
    )


@pytest.fixture
def run_cli():
    return lambda *arguments: CliRunner().invoke(main, [*arguments, "--jobs", "1"], catch_exceptions=False)
