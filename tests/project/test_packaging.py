import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.mark.slow
def test_wheel_holds_two_packages_that_work_outside_the_checkout(tmp_path):
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path, ROOT]
    subprocess.run(build, check=True, capture_output=True)
    site = tmp_path / "site"
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(site)
    assert {path.name for path in site.iterdir() if path.suffix != ".dist-info"} == {
        "poolproof",
        "poolproof_bayes",
    }

    def audit(*arguments):
        command = [sys.executable, "-m", "poolproof", "audit", *arguments]
        environment = os.environ | {"PYTHONPATH": str(site)}
        return subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, check=True).stdout

    assert b'"file": "site/poolproof_bayes/published.py"' in audit("-k", "cochran_q", "--json")
    (tmp_path / "notes.md").write_text("So $2 + 2 = 4$.")
    assert b"Checked 1 of 1" in audit("notes.md", "--html", "report.html")
