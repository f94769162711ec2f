"""Collection and execution for both commands.

Standard output is redirected while users' code runs, so that a `print` cannot corrupt the JSON output.
"""

import os
import sys
from collections.abc import Callable, Sequence
from contextlib import redirect_stdout

from poolproof.collection.discovery import Collection, collect_items
from poolproof.config import ProjectConfig, get_job_count
from poolproof.execution.process_pool import run_tasks
from poolproof.reporting.terminal import show_progress


def collect_targets(paths: Sequence[str], keywords: Sequence[str], config: ProjectConfig) -> Collection:
    """Collect from `paths`, or from the configured paths if it is empty."""
    with redirect_stdout(sys.stderr):
        return collect_items(paths or [os.path.relpath(path) for path in config.paths], keywords)


def run_with_progress[T](
    tasks: Sequence[Callable[[], T]], on_worker_crash: Callable[[int], T], *, jobs: int | None
) -> list[T]:
    """Call `run_tasks` with a progress bar."""
    with show_progress(len(tasks)) as advance_progress, redirect_stdout(sys.stderr):
        return run_tasks(tasks, get_job_count(jobs), on_worker_crash, advance_progress)
