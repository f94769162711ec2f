"""One worker process: the parent's handle to it, and its main loop.

A worker is never forked from the parent, whose threads (a user's thread pool) would be missing in the child.
It is not daemonic, so a user's function can start processes. On POSIX it leads a process group, so that those
processes are killed with it.
"""

import multiprocessing
import os
import pickle
import signal
import sys
import threading
import traceback
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection, wait

from poolproof.engine.user_function import enable_watchdog
from poolproof.execution.serialization import deserialize_value, serialize_value
from poolproof.execution.start_up import configure_garbage_collector, get_process_context

SHUTDOWN_TIMEOUT_SECONDS = 2.0
"""How long an idle worker may run users' exit handlers before it is killed."""


class WorkerError(Exception):
    """An exception in a worker process. The message is its formatted traceback."""


class WorkerExitError(Exception):
    """A worker process exited before it responded."""


@dataclass(frozen=True)
class TaskFailure:
    formatted_traceback: str
    error: BaseException | None
    """None if the exception cannot be pickled."""


class Worker:
    def __init__(self) -> None:
        context = get_process_context()
        self._connection, child_connection = context.Pipe()
        self._process = context.Process(target=_serve_tasks, args=(child_connection,))
        with child_connection:
            self._process.start()

    def is_alive(self) -> bool:
        return not wait([self._process.sentinel], timeout=0)

    def run_task(self, payload: bytes) -> bytes:
        """Return the serialized result or `TaskFailure` of the serialized task `payload`."""
        with suppress(EOFError, OSError):
            self._connection.send_bytes(payload)
            # A user's child process can hold the pipe open after the worker has exited.
            if self._connection in wait([self._connection, self._process.sentinel]):
                return self._connection.recv_bytes()
        raise WorkerExitError

    def shut_down(self) -> None:
        """Let an idle worker exit normally."""
        self._connection.close()
        self._process.join(SHUTDOWN_TIMEOUT_SECONDS)

    def kill(self) -> None:
        self._process.kill()
        if sys.platform != "win32" and self._process.pid:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._process.pid, signal.SIGKILL)
        self._process.join()


def _serve_tasks(connection: Connection) -> None:
    _initialize_process()
    with suppress(EOFError, ConnectionError):
        while True:
            connection.send_bytes(_execute_task(connection.recv_bytes()))


def _initialize_process() -> None:
    configure_garbage_collector()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform != "win32":
        os.setsid()
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    enable_watchdog()
    # As in the parent, a user's module may select a start method.
    multiprocessing.set_start_method(None, force=True)
    # Standard output is reserved for the parent's report.
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    sys.stdout = sys.stderr


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        if sys.platform != "win32":
            os.killpg(os.getpid(), signal.SIGKILL)
        os._exit(1)


def _execute_task(payload: bytes) -> bytes:
    try:
        return serialize_value(deserialize_value(payload)())
    except (Exception, KeyboardInterrupt) as error:  # Raised again in the parent.
        formatted_traceback = "".join(traceback.format_exception(error))
        return serialize_value(TaskFailure(formatted_traceback, error if _is_picklable(error) else None))


def _is_picklable(error: BaseException) -> bool:
    try:
        pickle.loads(pickle.dumps(error))
    except pickle.PickleError, TypeError, AttributeError:
        return False
    return True
