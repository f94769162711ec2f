import multiprocessing
import os
import pickle
import signal
from dataclasses import replace
from functools import partial
from multiprocessing.connection import wait

import pytest
from source_files import write_source

from poolproof.claims.results import ReasonCode, Verdict
from poolproof.collection.discovery import load_file
from poolproof.errors import InvalidInput
from poolproof.execution import process_pool
from poolproof.execution.item_runner import run_item
from poolproof.execution.serialization import ItemMismatchError
from poolproof.execution.worker import Worker, WorkerError
from poolproof.settings import Settings

IDENTITY_CLAIM = "identity = claim(computes(lambda x: x, x), over={x: between(1, 2)})\n"


def run_in_pool(tasks, jobs=2):
    return process_pool.run_tasks(tasks, jobs, lambda index: f"crash {index}", lambda: None)


@pytest.fixture
def load_tasks(tmp_path):
    def load_tasks(source):
        write_source(tmp_path / "claims.py", source)
        return [
            partial(run_item, item, Settings(examples=5)) for item in load_file(tmp_path / "claims.py").items
        ]

    return load_tasks


@pytest.fixture
def isolate_tasks(monkeypatch):
    """Run every task in a worker, as if it called a user's function."""
    serialize_task = process_pool.serialize_task
    monkeypatch.setattr(
        process_pool, "serialize_task", lambda task: replace(serialize_task(task), calls_user_code=True)
    )


def test_short_run_starts_no_worker(monkeypatch):
    monkeypatch.setattr(process_pool, "START_DELAY_SECONDS", 600)
    assert run_in_pool([os.getpid] * 3) == [os.getpid()] * 3


@pytest.mark.slow
@pytest.mark.usefixtures("isolate_tasks")
class TestWorkers:
    @pytest.mark.parametrize("jobs", [1, 2])
    def test_results_are_in_task_order(self, jobs):
        assert run_in_pool([partial(pow, 2, exponent) for exponent in range(5)], jobs) == [1, 2, 4, 8, 16]
        assert not multiprocessing.active_children()

    def test_crash_affects_only_its_own_task(self):
        assert run_in_pool([partial(abs, 0), partial(os._exit, 0), partial(abs, 2)]) == [0, "crash 1", 2]

    def test_dead_idle_worker_is_replaced_without_using_an_attempt(self, monkeypatch):
        run_task = Worker.run_task

        def run_task_and_kill(worker, payload):
            response = run_task(worker, payload)
            os.kill(worker._process.pid, signal.SIGKILL)
            wait([worker._process.sentinel])
            return response

        monkeypatch.setattr(Worker, "run_task", run_task_and_kill)
        monkeypatch.setattr(process_pool, "MAX_ATTEMPTS", 1)
        process_ids = run_in_pool([os.getpid] * 3, jobs=1)
        assert len({int(process_id) for process_id in process_ids}) == 3

    def test_task_exception_is_raised_with_worker_traceback(self):
        with pytest.raises(EOFError) as raised:
            run_in_pool([partial(pickle.loads, b"")])
        assert "in _execute_task" in str(raised.value.__cause__)

    def test_unpicklable_exception_is_raised_as_worker_error(self):
        with pytest.raises(WorkerError, match="ValueError"):
            run_in_pool([partial(exec, "raise ValueError(lambda: None)")])


@pytest.mark.slow
class TestUserCode:
    @pytest.mark.parametrize("start_method", ["forkserver", "spawn"])
    def test_thread_and_process_pools_work(self, load_tasks, monkeypatch, start_method):
        monkeypatch.setattr(multiprocessing, "get_all_start_methods", lambda: [start_method])
        tasks = load_tasks(f"""
            import functools, multiprocessing, os
            from concurrent.futures import ThreadPoolExecutor
            threads = ThreadPoolExecutor(1)
            threads.submit(float, 2).result()
            def get_two():
                return 2.0
            @functools.cache
            def get_scale():
                assert (os.getppid() == {os.getpid()}) == {start_method == "spawn"}
                with multiprocessing.get_context("spawn").Pool(1) as processes:
                    return processes.apply(get_two)
            threaded = claim(computes(lambda x: threads.submit(float, x).result(), x), over={{x: real}})
            scaled = claim(computes(lambda x: get_scale() * x, 2 * x), over={{x: between(1, 2)}})
            incorrect = claim(computes(lambda x: x, 2 * x), over={{x: between(1, 2)}})
        """)
        verdicts = [result.verdict for result in run_in_pool(tasks)]
        assert verdicts == [Verdict.TESTED, Verdict.TESTED, Verdict.REFUTED]

    @pytest.mark.parametrize("jobs", [1, 2])
    def test_exit_fails_only_its_own_claim(self, load_tasks, jobs):
        tasks = load_tasks(
            "import os, sys\n"
            "raises = claim(computes(lambda x: sys.exit(0), x), over={x: real})\n"
            "terminates = claim(computes(lambda x: os._exit(0), x), over={x: real})\n" + IDENTITY_CLAIM
        )
        raised, terminated, identity = run_in_pool(tasks, jobs)
        assert raised.reason_code is ReasonCode.FUNCTION_EXIT
        assert terminated == "crash 1"
        assert identity.verdict is Verdict.TESTED

    def test_crashed_task_is_retried(self, load_tasks):
        tasks = load_tasks("""
            import os, pathlib
            marker = pathlib.Path(__file__).with_name("attempted")
            def crash_once(x):
                if not marker.exists():
                    marker.touch()
                    os._exit(9)
                return x
            retried = claim(computes(crash_once, x), over={x: between(1, 2)})
        """)
        assert run_in_pool(tasks)[0].verdict is Verdict.TESTED

    def test_hang_is_interrupted_or_terminated(self, load_tasks):
        tasks = load_tasks("""
            import multiprocessing, signal, time
            from poolproof.engine import user_function
            if multiprocessing.parent_process():
                user_function.CALL_TIMEOUT_SECONDS, user_function.WATCHDOG_GRACE_SECONDS = 0.05, 1
            def block_signal(x):
                signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGALRM])
                time.sleep(600)
            sleeps = claim(computes(lambda x: time.sleep(600), x), over={x: real})
            blocks = claim(computes(block_signal, x), over={x: real})
        """)
        interrupted, terminated = run_in_pool(tasks, jobs=1)
        assert interrupted.reason_code is ReasonCode.FUNCTION_TIMEOUT
        assert terminated == "crash 1"

    def test_watchdog_is_disarmed_between_calls(self, load_tasks):
        tasks = load_tasks(f"""
            import multiprocessing, time
            from poolproof.engine import user_function
            if multiprocessing.parent_process():
                user_function.CALL_TIMEOUT_SECONDS, user_function.WATCHDOG_GRACE_SECONDS = 0.5, 0.5
                user_function.call_user_function(int, {{}})
                time.sleep(1.5)
            {IDENTITY_CLAIM}
        """)
        assert run_in_pool(tasks)[0].verdict is Verdict.TESTED

    def test_keyboard_interrupt_is_raised_in_parent(self, load_tasks):
        tasks = load_tasks("""
            def interrupt(x): raise KeyboardInterrupt
            interrupts = claim(computes(interrupt, x), over={x: real})
        """)
        with pytest.raises(KeyboardInterrupt):
            run_in_pool(tasks)

    def test_nondeterministic_claim_is_rejected(self, load_tasks):
        tasks = load_tasks(
            "import os\nvaries = claim(computes(lambda x: x, x + os.getpid()), over={x: real})"
        )
        with pytest.raises(InvalidInput) as raised:
            run_in_pool(tasks)
        assert raised.type is ItemMismatchError

    def test_nondeterministic_claim_without_user_code_runs_in_parent(self, load_tasks):
        tasks = load_tasks("import os\nvaries = claim(less(x, x + os.getpid()), over={x: real})")
        pool = process_pool._Pool(tasks, lambda _: None)
        pool.start_dispatcher(0)
        try:
            assert str(os.getpid()) in pool.receive_result()[1].statement
        finally:
            pool.kill_workers()
