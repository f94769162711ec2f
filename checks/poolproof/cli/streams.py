"""Standard streams that tolerate a closed pipe, a full device and a legacy encoding."""

import io
import os
from typing import Any, TextIO

from poolproof.reporting.text import escape_unencodable


class GuardedStream:
    """A proxy for a text stream. It records an `OSError` in `error`, and discards all later output."""

    def __init__(self, stream: TextIO | None) -> None:
        # A standard stream is None if its file descriptor was closed at startup.
        self._stream = stream or io.StringIO()
        self.error: OSError | None = None

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str, /) -> int:
        try:
            self._stream.write(escape_unencodable(text, self._stream.encoding or "utf-8"))
        except OSError as error:
            self._discard_output(error)
        return len(text)

    def flush(self) -> None:
        try:
            self._stream.flush()
        except OSError as error:
            self._discard_output(error)

    def close(self) -> None:
        self._stream.close()

    def _discard_output(self, error: OSError) -> None:
        """Redirect the file descriptor, so that the interpreter's flush at exit succeeds too."""
        self.error = error
        with open(os.devnull, "wb") as null_device:
            os.dup2(null_device.fileno(), self._stream.fileno())
