"""Click commands and options. The implementations are imported lazily, so `--help` does not load SymPy."""

import gc
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from enum import IntEnum
from pathlib import Path
from typing import Any, NoReturn, override

import click

from poolproof.cli.streams import GuardedStream
from poolproof.config import MAX_JOBS, get_job_count
from poolproof.errors import InvalidInput
from poolproof.reporting.text import sanitize_text
lazy from poolproof.cli.audit import run_audit
lazy from poolproof.cli.mutate import run_mutate
lazy from poolproof.engine.internal_errors import report_internal_error
lazy from poolproof.execution.start_up import configure_garbage_collector, start_fork_server

REPORT_PATH = click.Path(dir_okay=False, writable=True, path_type=Path)


class ExitStatus(IntEnum):
    PASSED = 0
    FAILED = 1
    INVALID_INPUT = 2
    INTERRUPTED = 130


class GuardedGroup(click.Group):
    """A command group that runs to completion even if its standard streams cannot be written."""

    @override
    def main(self, *args: Any, **kwargs: Any) -> Any:
        stdout, stderr = GuardedStream(sys.stdout), GuardedStream(sys.stderr)
        with redirect_stdout(stdout), redirect_stderr(stderr):
            try:
                return super().main(*args, **kwargs)
            finally:
                stdout.flush()
                # A reader that closes the pipe, such as `head`, has all the output that it needs.
                if stdout.error and not isinstance(stdout.error, BrokenPipeError):
                    message = f"Error: standard output could not be written: {stdout.error.strerror}."
                    _exit_with_message(message, ExitStatus.INVALID_INPUT)


@click.group(cls=GuardedGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="poolproof")
def main() -> None:
    """Check mathematical claims, numerical code and papers at high precision."""


def _add_shared_options(command: Callable[..., None]) -> Callable[..., None]:
    decorators = [
        click.argument("paths", nargs=-1, metavar="[PATH]..."),
        click.option(
            "--examples", type=int, metavar="N", help="Examples to decide for each claim.  [default: 100]"
        ),
        click.option(
            "--digits", type=int, metavar="N", help="Digits to which sides must agree.  [default: 50]"
        ),
        click.option("--seed", type=int, metavar="N", help="Random seed of the examples.  [default: 0]"),
        click.option(
            "-k", "keywords", multiple=True, metavar="TEXT", help="Select the claims whose id contains TEXT."
        ),
        click.option(
            "--jobs",
            type=click.IntRange(1, MAX_JOBS),
            metavar="N",
            help="Worker processes.  [default: all cores]",
        ),
        click.option("--json", "as_json", is_flag=True, help="Print JSON to standard output."),
    ]
    for decorator in reversed(decorators):
        command = decorator(command)
    return command


@main.command()
@_add_shared_options
@click.option(
    "--at",
    "assignments",
    multiple=True,
    metavar="NAME=VALUE",
    help="Check at this exact value only, as in t=1/2.",
)
@click.option(
    "--min-checked", type=click.IntRange(0), metavar="N", help="Fail if fewer than N claims are checked."
)
@click.option(
    "--format",
    "output_format",
    type=click.Choice(["text", "github"]),
    default="text",
    help="Output format; github prints workflow annotations.",
)
@click.option(
    "--no-cache",
    is_flag=True,
    envvar="POOLPROOF_NO_CACHE",
    help="Check everything: neither read nor write the result cache.",
)
@click.option("--junit", "junit_path", type=REPORT_PATH, help="Write JUnit XML to this file.")
@click.option("--html", "html_path", type=REPORT_PATH, help="Write a self-contained report to this file.")
@click.option(
    "-v",
    "--verbose",
    "verbosity",
    count=True,
    help="List each claim with its sentence and citation; -vv adds the evidence and proof.",
)
def audit(**options: Any) -> None:
    """Check theorem modules, documents, directories, or one FILE::NAME.

    With no PATH: the paths in [tool.poolproof], or else the bundled theorems.

    Exits 1 if a claim fails, a declared claim is undecided, an internal error occurs, or too few claims
    are checked. Exits 2 if the options or the input are invalid.
    """
    with _start_up(options["jobs"]):
        command = run_audit
    _run_and_exit(command, options)


@main.command()
@_add_shared_options
def mutate(**options: Any) -> None:
    """Run mutation testing on each claim, and list the surviving mutants.

    Exits 1 if a claim has two identical sides, or kills no mutant of a side.
    """
    with _start_up(options["jobs"]):
        command = run_mutate
    _run_and_exit(command, options)


@contextmanager
def _start_up(jobs: int | None) -> Iterator[None]:
    """The block imports the checker, without garbage collection, while the fork server does the same."""
    gc.disable()
    try:
        if get_job_count(jobs) > 1:
            # Only a run that starts a worker needs the server, and it reports the error then.
            with suppress(OSError):
                start_fork_server()
        yield
    except KeyboardInterrupt:
        _exit_after_interrupt()
    finally:
        configure_garbage_collector()


def _run_and_exit(command: Callable[..., bool], options: dict[str, Any]) -> NoReturn:
    try:
        sys.exit(ExitStatus.PASSED if command(**options) else ExitStatus.FAILED)
    except InvalidInput as error:
        _exit_with_message(f"Error: {error}", ExitStatus.INVALID_INPUT)
    except KeyboardInterrupt:
        _exit_after_interrupt()
    except Exception as error:
        report_internal_error(error)
        description = "".join(traceback.format_exception_only(error)).strip()
        _exit_with_message(f"Internal error, please report it: {description}", ExitStatus.FAILED)


def _exit_after_interrupt() -> NoReturn:
    # The finalizer of an object whose constructor was interrupted, such as a z3 context, can fail.
    sys.unraisablehook = lambda _: None
    _exit_with_message("Interrupted.", ExitStatus.INTERRUPTED)


def _exit_with_message(message: str, status: ExitStatus) -> NoReturn:
    print(sanitize_text(message), file=sys.stderr, flush=True)
    sys.exit(status)
