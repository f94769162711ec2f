import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from source_files import write_source

from poolproof.claims.results import ReasonCode

pytestmark = pytest.mark.slow
POOLPROOF = [sys.executable, "-m", "poolproof"]
CRASHING_MODULE = "import os\ncrashes = claim(computes(lambda x: os._exit(9), x), over={x: real})"


def run_json(*arguments, **variables):
    """Return the exit status and the parsed output."""
    environment = {name: value for name, value in os.environ.items() if name != "CI"} | variables
    process = subprocess.run([*POOLPROOF, *arguments, "--json"], capture_output=True, env=environment)
    return process.returncode, json.loads(process.stdout)


def test_results_are_independent_of_jobs_and_environment():
    write_source("sine.py", "bounded = claim(less(sin(x * t), 2), over={x: real, t: between(x, x + 1)})")
    serial, parallel = (
        [record | {"seconds": 0} for record in output["claims"]]
        for _, output in (
            run_json("audit", ".", "--jobs", "1", PYTHONHASHSEED="1"),
            run_json("audit", ".", "--jobs", "3", CI="true", PYTHONHASHSEED="2"),
        )
    )
    assert len(serial) == 3
    assert parallel == serial


def test_worker_crash_fails_only_its_own_claim():
    write_source("abort.py", CRASHING_MODULE)
    status, output = run_json("audit", "abort.py", "bounds.py::holds", "--jobs", "2")
    assert status == 1
    assert [record["reason_code"] for record in output["claims"]] == [
        ReasonCode.WORKER_CRASH,
        ReasonCode.PROOF,
    ]


def test_worker_crash_fails_mutation_run():
    write_source("abort.py", CRASHING_MODULE)
    status, output = run_json("mutate", "abort.py", "--jobs", "2")
    assert status == 1
    assert "abort::crashes" in output["faults"][0]


def test_interrupt_exits_130_and_preserves_existing_report():
    write_source("out.xml", "existing")
    write_source(
        "blocking.py",
        """
        import sys, time
        def block(x):
            print("started", file=sys.stderr, flush=True)
            time.sleep(600)
        blocks = claim(computes(block, x), over={x: real})
        """,
    )
    with subprocess.Popen(
        [*POOLPROOF, "audit", ".", "--jobs", "2", "--junit", "out.xml"],
        stderr=subprocess.PIPE,
        text=True,
        # A background process inherits an ignored SIGINT.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        assert process.stderr.readline() == "started\n"
        process.send_signal(signal.SIGINT)
        assert "Traceback" not in process.communicate(timeout=120)[1]
    assert process.returncode == 130
    assert Path("out.xml").read_text() == "existing"


def test_help_does_not_import_sympy():
    command = [sys.executable, "-X", "importtime", "-m", "poolproof", "--help"]
    process = subprocess.run(command, capture_output=True, check=True)
    assert b"audit" in process.stdout
    assert b"click" in process.stderr
    assert b"sympy" not in process.stderr


def test_audit_does_not_import_html_libraries():
    code = "import sys, poolproof.cli.audit; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"jinja2", "latex2mathml"} & set(modules)
