import json
import signal
import subprocess
import sys

import pytest
from source_files import write_source

pytestmark = pytest.mark.slow
AUDIT = [sys.executable, "-m", "poolproof", "audit", "claims.py"]


@pytest.mark.parametrize("signal_number", [signal.SIGTERM, signal.SIGKILL])
def test_parent_termination_leaves_no_process(tmp_path, signal_number):
    source = """
        import subprocess, sys
        CHILD_CODE = "import time; print('started', flush=True); time.sleep(100)"
        def run_child(x): return subprocess.call([sys.executable, "-c", CHILD_CODE])
        blocks = claim(computes(run_child, x), over={x: real})
    """
    write_source(tmp_path / "claims.py", source)
    with subprocess.Popen(AUDIT, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as process:
        assert process.stderr.readline() == "started\n"
        process.send_signal(signal_number)
        # Every descendant inherits the pipe, so end of file means that all of them have exited.
        process.communicate(timeout=30)
    assert process.returncode == -signal_number


def test_import_output_is_printed_once_and_function_output_is_kept(tmp_path):
    source = """
        import os
        print("import output")
        def get_identity(x):
            os.write(1, b"function output")
            return x
        identity = claim(computes(get_identity, x), over={x: between(1, 2)})
    """
    write_source(tmp_path / "claims.py", source)
    process = subprocess.run([*AUDIT, "--json"], cwd=tmp_path, capture_output=True, text=True, check=True)
    assert json.loads(process.stdout)["claims"][0]["verdict"] == "tested"
    assert process.stderr.count("import output") == 1
    assert "function output" in process.stderr
