"""Calls a user's function under a timeout, so that it can neither block nor terminate the run.

The timeout is an interval timer, which needs SIGALRM and the main thread. A worker process also enables a
watchdog, which works on every platform and in native code, but terminates the process.
"""

import faulthandler
import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext

from poolproof.claims.results import ReasonCode

CALL_TIMEOUT_SECONDS = 60.0
"""Per call. A check makes hundreds of calls, so this is reached only by a hang, even after a JIT warm-up."""
WATCHDOG_GRACE_SECONDS = 5.0
"""The delay between the timeout and the watchdog, in which the function can unwind its stack."""
WATCHDOG_TICK_SECONDS = 0.25
"""Arming the watchdog starts a native thread, so consecutive calls share one arming for about this long."""


class UserFunctionError(Exception):
    """A user's function neither returned nor raised an `Exception`, so its claim cannot be decided."""

    def __init__(self, message: str, reason_code: ReasonCode) -> None:
        super().__init__(message)
        self.reason_code = reason_code


class _TimeoutInterrupt(BaseException):
    """Not an `Exception`, so that a retry loop in the user's function does not catch it."""


class _Watchdog:
    """Terminates the process, with a traceback, from a native thread that does not need the GIL."""

    def __init__(self) -> None:
        self.is_enabled = False
        self._is_armed = False
        self._armed_time = 0.0
        self._call_lock = threading.RLock()

    @contextmanager
    def guard_call(self) -> Iterator[None]:
        with self._call_lock if self.is_enabled else nullcontext():
            is_current = self._is_armed and time.monotonic() - self._armed_time < WATCHDOG_TICK_SECONDS
            if self.is_enabled and not is_current:
                timeout = CALL_TIMEOUT_SECONDS + WATCHDOG_GRACE_SECONDS
                faulthandler.dump_traceback_later(timeout, exit=True, file=2)
                self._is_armed, self._armed_time = True, time.monotonic()
            yield

    def disarm_between_calls(self) -> None:
        while True:
            time.sleep(WATCHDOG_TICK_SECONDS)
            with self._call_lock:
                if self._is_armed:
                    faulthandler.cancel_dump_traceback_later()
                    self._is_armed = False


_watchdog = _Watchdog()


def enable_watchdog() -> None:
    """Terminate this process whenever a call cannot be interrupted at its timeout."""
    _watchdog.is_enabled = True
    threading.Thread(target=_watchdog.disarm_between_calls, daemon=True).start()


def call_user_function(function: Callable[..., object], arguments: dict[str, object]) -> object:
    """Return the result of `function`, or the `Exception` that it raised. May raise `UserFunctionError`."""
    try:
        with _watchdog.guard_call(), _arm_timer():
            return function(**arguments)
    except Exception as error:
        return error
    except KeyboardInterrupt:
        raise
    except _TimeoutInterrupt:
        behaviour = f"exceeded the timeout of {CALL_TIMEOUT_SECONDS:g} s"
        reason_code = ReasonCode.FUNCTION_TIMEOUT
    except BaseException as error:
        behaviour, reason_code = f"raised {error!r}", ReasonCode.FUNCTION_EXIT
    listing = ", ".join(f"{name} = {value}" for name, value in arguments.items())
    location = f" at {listing}" if listing else ""
    raise UserFunctionError(f"The function under test {behaviour}{location}.", reason_code)


@contextmanager
def _arm_timer() -> Iterator[None]:
    is_supported = hasattr(signal, "setitimer") and threading.current_thread() is threading.main_thread()
    # A process has one real-time timer. If it is in use, as by pytest-timeout, that timeout applies instead.
    if not is_supported or signal.getitimer(signal.ITIMER_REAL)[0]:
        yield
        return
    has_expired = False

    def interrupt_call(*_: object) -> None:
        nonlocal has_expired
        has_expired = True
        raise _TimeoutInterrupt

    previous_handler = signal.signal(signal.SIGALRM, interrupt_call)
    signal.setitimer(signal.ITIMER_REAL, CALL_TIMEOUT_SECONDS)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, previous_handler)
        # The function may have caught the interrupt, and then returned or raised another exception.
        if has_expired:
            raise _TimeoutInterrupt
