"""A crash-tolerant pool of worker processes that returns results in task order.

A task that calls a user's function always runs in a worker, so its result is independent of `jobs`. The
parent, which has already collected the items, shares the other tasks with the workers. One dispatcher thread
per worker feeds it from the queues. `concurrent.futures` is unsuitable: one crashed worker fails all of its
pending tasks.
"""

import sys
import threading
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from queue import SimpleQueue

from poolproof.execution.serialization import ItemMismatchError, deserialize_value, serialize_task
from poolproof.execution.worker import TaskFailure, Worker, WorkerError, WorkerExitError

MAX_ATTEMPTS = 2
"""A crash may have an external cause, such as the out-of-memory killer, so the task is retried once."""
START_DELAY_SECONDS = 0.3
"""A run that the parent completes within this delay starts no worker."""
SWITCH_INTERVAL_SECONDS = 0.0002
"""A dispatcher waits this long for the GIL after each system call, while the parent runs a task."""

type Response = tuple[int, bytes | None]
"""The index of a task, and its serialized result, or None if every attempt crashed."""


def run_tasks[T](
    tasks: Sequence[Callable[[], T]],
    jobs: int,
    on_worker_crash: Callable[[int], T],
    on_task_done: Callable[[], None],
) -> list[T]:
    """Run `tasks`, up to `jobs` at a time. An exception in a task is raised in the caller.

    Apart from the items that they reference, tasks and results must be picklable. `on_worker_crash(index)`
    supplies the result of a task whose worker crashed `MAX_ATTEMPTS` times.
    """
    pool = _Pool(tasks, on_worker_crash)
    results: dict[int, T] = {}

    def receive_result() -> None:
        index, result = pool.receive_result()
        results[index] = result
        on_task_done()

    saved_switch_interval = sys.getswitchinterval()
    sys.setswitchinterval(SWITCH_INTERVAL_SECONDS)
    try:
        for _ in range(min(jobs, len(tasks)) - 1):
            pool.start_dispatcher(0 if pool.isolated_indices else START_DELAY_SECONDS)
        while (index := _pop_index(pool.shared_indices)) is not None:
            results[index] = tasks[index]()
            on_task_done()
            while pool.has_response():
                receive_result()
        # The parent's share of `jobs` passes to a worker.
        if pool.isolated_indices:
            pool.start_dispatcher(0)
        while len(results) < len(tasks):
            receive_result()
        pool.shut_down_workers()
    finally:
        sys.setswitchinterval(saved_switch_interval)
        pool.kill_workers()
    return [results[index] for index in range(len(tasks))]


class _Pool[T]:
    def __init__(self, tasks: Sequence[Callable[[], T]], on_worker_crash: Callable[[int], T]) -> None:
        self._tasks, self._on_worker_crash = tasks, on_worker_crash
        self._serialized_tasks = [serialize_task(task) for task in tasks]
        self.isolated_indices = deque[int]()
        """The pending tasks that only a worker may run."""
        self.shared_indices = deque[int]()
        for index, task in enumerate(self._serialized_tasks):
            (self.isolated_indices if task.calls_user_code else self.shared_indices).append(index)
        self._is_closed = threading.Event()
        self._responses = SimpleQueue[Response | Exception]()
        self._workers: set[Worker] = set()
        self._workers_lock = threading.Lock()

    def start_dispatcher(self, delay_seconds: float) -> None:
        threading.Thread(target=self._dispatch_tasks, args=(delay_seconds,), daemon=True).start()

    def has_response(self) -> bool:
        return not self._responses.empty()

    def receive_result(self) -> tuple[int, T]:
        if isinstance(response := self._responses.get(), Exception):
            raise response
        index, payload = response
        if payload is None:
            return index, self._on_worker_crash(index)
        match deserialize_value(payload):
            case TaskFailure(error=ItemMismatchError()) if not self._serialized_tasks[index].calls_user_code:
                return index, self._tasks[index]()
            case TaskFailure(formatted_traceback, None):
                raise WorkerError(formatted_traceback)
            case TaskFailure(formatted_traceback, BaseException() as error):
                raise error from WorkerError(formatted_traceback)
            case result:
                return index, result

    def shut_down_workers(self) -> None:
        for worker in self._close():
            worker.shut_down()

    def kill_workers(self) -> None:
        for worker in self._close():
            worker.kill()

    def _close(self) -> list[Worker]:
        with self._workers_lock:
            self._is_closed.set()
            return list(self._workers)

    def _dispatch_tasks(self, delay_seconds: float) -> None:
        try:
            if self._is_closed.wait(delay_seconds) or not (self.isolated_indices or self.shared_indices):
                return
            worker = self._start_worker()
            while (index := _pop_index(self.isolated_indices, self.shared_indices)) is not None:
                payload = None
                for _ in range(MAX_ATTEMPTS):
                    if not worker.is_alive():
                        worker = self._replace_worker(worker)
                    with suppress(WorkerExitError):
                        payload = worker.run_task(self._serialized_tasks[index].payload)
                        break
                    worker = self._replace_worker(worker)
                self._responses.put((index, payload))
        except Exception as error:  # Raised again in the main thread, unless the pool is closed.
            self._responses.put(error)

    def _replace_worker(self, worker: Worker) -> Worker:
        with self._workers_lock:
            if self._is_closed.is_set():
                raise WorkerExitError
            self._workers.remove(worker)
            worker.kill()
        return self._start_worker()

    def _start_worker(self) -> Worker:
        # Under the lock, since the fork server prints a traceback if the parent exits during a request.
        with self._workers_lock:
            if self._is_closed.is_set():
                raise WorkerExitError
            self._workers.add(worker := Worker())
        return worker


def _pop_index(*queues: deque[int]) -> int | None:
    """Pop from the first of `queues` that is not empty. `popleft` is atomic."""
    for queue in queues:
        with suppress(IndexError):
            return queue.popleft()
    return None
