import signal
import sys
import time
from contextlib import suppress

import pytest
from sympy import symbols

from poolproof import Verdict, check, claim, computes, real
from poolproof.claims.results import ReasonCode
from poolproof.engine import user_function

x = symbols("x")


def loop_forever(x):
    while True:
        with suppress(Exception):
            time.sleep(600)


def catch_timeout(x):
    with suppress(BaseException):
        time.sleep(600)
    return x


@pytest.mark.parametrize("function", [loop_forever, catch_timeout])
def test_hang_is_undecided_with_timeout_error(monkeypatch, function):
    monkeypatch.setattr(user_function, "CALL_TIMEOUT_SECONDS", 0.02)
    handler = signal.getsignal(signal.SIGALRM)
    result = check(claim(computes(function, x), over={x: real}))
    assert (result.verdict, result.reason_code) == (Verdict.UNDECIDED, ReasonCode.FUNCTION_TIMEOUT)
    assert result.reason_code.is_error
    assert signal.getsignal(signal.SIGALRM) == handler
    assert signal.getitimer(signal.ITIMER_REAL) == (0, 0)


def test_system_exit_is_undecided_with_exit_error():
    result = check(claim(computes(lambda x: sys.exit(0), x), over={x: real}))
    assert (result.verdict, result.reason_code) == (Verdict.UNDECIDED, ReasonCode.FUNCTION_EXIT)
    assert result.reason_code.is_error


def test_keyboard_interrupt_propagates():
    def interrupt(x):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        check(claim(computes(interrupt, x), over={x: real}))
