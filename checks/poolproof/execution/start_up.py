"""The start-up of poolproof's own processes. It imports no mathematics, so it can precede those imports."""

import gc
import multiprocessing
import signal
from multiprocessing.context import ForkServerContext, SpawnContext
lazy from multiprocessing import forkserver

WORKER_MODULE = "poolproof.execution.worker"
GC_THRESHOLD = 50_000
"""Allocations between collections. At Python's default, collections take up to a tenth of a run."""


def get_process_context() -> ForkServerContext | SpawnContext:
    if "forkserver" not in multiprocessing.get_all_start_methods():
        return multiprocessing.get_context("spawn")
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload([WORKER_MODULE])
    return context


def start_fork_server() -> None:
    """Let the fork server, if the platform has one, import the checker while this process does."""
    if not isinstance(get_process_context(), ForkServerContext):
        return
    # The server inherits the mask. An interrupt during its imports would otherwise print a traceback.
    saved_mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        forkserver.ensure_running()
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, saved_mask)


def configure_garbage_collector() -> None:
    """Call it after the imports: modules are large and are never freed, so no collection need visit them."""
    gc.freeze()
    gc.set_threshold(GC_THRESHOLD)
    gc.enable()
