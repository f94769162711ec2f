"""Set up .venv if need be, then run the audit or the tests in it.

Usage: python bootstrap.py audit|test [OPTION...]
"""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
COMMANDS = {"audit": ["poolproof", "audit"], "test": ["pytest", "--numprocesses=auto"]}


def create_environment() -> None:
    minimum_version = (ROOT / ".python-version").read_text().strip()
    if sys.version_info[:2] < tuple(map(int, minimum_version.split("."))):
        sys.exit(f"poolproof needs Python {minimum_version} or later, and this is {sys.version.split()[0]}.")
    stamp = ENVIRONMENT / "installed-from"
    expected_stamp = hashlib.sha256(
        (ROOT / "pyproject.toml").read_bytes() + f"{ROOT}{minimum_version}".encode()
    ).hexdigest()
    if stamp.exists() and PYTHON.exists() and stamp.read_text() == expected_stamp:
        return
    print(f"Installing poolproof in {ENVIRONMENT}", file=sys.stderr)
    venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
    install = [str(PYTHON), "-m", "pip", "install", "--quiet", "--editable", ".[dev]"]
    if subprocess.call(install, cwd=ROOT, stdout=sys.stderr):
        sys.exit("pip could not install the dependencies. Its message is above.")
    stamp.write_text(expected_stamp)


def main() -> int:
    name, *options = sys.argv[1:] or [""]
    if name not in COMMANDS:
        print(__doc__, file=sys.stderr)
        return 2
    create_environment()
    command = [str(PYTHON), "-m", *COMMANDS[name], *options]
    return subprocess.call(command, cwd=ROOT if name == "test" else None)


if __name__ == "__main__":
    try:
        sys.exit(main())
    except KeyboardInterrupt:
        sys.exit(130)
