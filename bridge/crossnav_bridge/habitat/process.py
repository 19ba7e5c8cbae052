"""Starts the worker in Habitat's interpreter, talks to it, and sees that it ends."""

import contextlib
import fcntl
import os
import pickle
import signal
import subprocess
import tempfile
import threading
import time
import weakref
from typing import IO, Any

from crossnav.errors import CrossNavError
from crossnav_bridge.habitat import worker

TIMEOUT = 600.0  # seconds for one answer; loading a large scan on a busy machine takes minutes
LOG_LINES = 15
# These belong to this interpreter or to ROS, and would give Habitat the wrong libraries.
NOT_INHERITED = ("LD_LIBRARY_PATH", "_ROS_WHEELS_BOOTSTRAP_COMPLETE", "PYTHONPATH", "PYTHONHOME")


class WorkerDied(CrossNavError):
    """The process ended instead of answering."""


class WorkerProcess:
    """A running `worker.py`. It ends when this object or this process does.

    Requests and replies have pipes of their own, so nothing that Habitat prints can disturb them.
    """

    def __init__(self, python: str, timeout: float = TIMEOUT) -> None:
        self._python, self._timeout = python, timeout
        with contextlib.ExitStack() as ours, contextlib.ExitStack() as theirs:
            self._log = ours.enter_context(tempfile.TemporaryFile())
            requests, self._requests = _pipe(theirs, ours)
            self._replies, replies = _pipe(ours, theirs)
            lifeline, _ = _pipe(theirs, ours)
            self._process = self._start(requests.fileno(), replies.fileno(), lifeline.fileno())
            _kill_on_hang_up(lifeline, self._process.pid)
            self._end = weakref.finalize(self, _end, self._process, ours.pop_all())

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def call(self, name: str, *arguments: Any) -> Any:
        """The result of that method of `worker.Scene`. Raises CrossNavError with its error."""
        if not self._end.alive:
            raise WorkerDied(f"Habitat ({self._python}) has ended.")
        deadline = time.monotonic() + self._timeout
        alarm = threading.Timer(self._timeout, _kill, [self._process])
        alarm.daemon = True
        alarm.start()
        try:
            worker.send(self._requests, (name, arguments))
            result, error = worker.receive(self._replies)
        except (EOFError, BrokenPipeError, pickle.UnpicklingError):
            raise self._death(name, deadline) from None
        except BaseException:  # interrupted, so a later request would get this one's reply
            self.close()
            raise
        finally:
            alarm.cancel()
        if error is not None:
            raise CrossNavError(f"Habitat ({self._python}) failed at '{name}': {error}")
        return result

    def close(self) -> None:
        self._end()

    def _start(self, requests: int, replies: int, lifeline: int) -> "subprocess.Popen[bytes]":
        environment = {key: os.environ[key] for key in os.environ if key not in NOT_INHERITED}
        try:
            return subprocess.Popen(
                [self._python, worker.__file__, str(requests), str(replies)],
                stdin=subprocess.DEVNULL,
                stdout=self._log,
                stderr=self._log,
                pass_fds=(requests, replies, lifeline),
                env={**environment, "PYTHONUNBUFFERED": "1", "PYTHONFAULTHANDLER": "1"},
                start_new_session=True,
            )
        except OSError as error:
            raise CrossNavError(
                f"Cannot start Habitat's Python, {self._python}: {error.strerror}."
            ) from error

    def _death(self, name: str, deadline: float) -> CrossNavError:
        status = self._process.wait()  # the alarm ends a process that only closed its pipes
        self._log.seek(0)
        lines = self._log.read().decode(errors="replace").strip().splitlines()[-LOG_LINES:]
        self.close()
        output = "".join(f"\n  {line}" for line in lines)
        ending = f"at '{name}'. Its last output:{output}" if lines else f"at '{name}'."
        if time.monotonic() >= deadline:
            how = f"gave no answer in {self._timeout:g} s"
            return CrossNavError(f"Habitat ({self._python}) {how} {ending}")
        how = f"exited with status {status}"
        if status < 0:
            how = f"was ended by signal {-status} ({signal.strsignal(-status)})"
        return WorkerDied(f"Habitat ({self._python}) {how} {ending}")


def _pipe(reader: contextlib.ExitStack, writer: contextlib.ExitStack) -> tuple[IO, IO]:
    """Both ends, each to be closed by its stack."""
    read_end, write_end = os.pipe()
    return (
        reader.enter_context(os.fdopen(read_end, "rb")),
        writer.enter_context(os.fdopen(write_end, "wb")),
    )


def _kill_on_hang_up(read_end: IO, group: int) -> None:
    """Have the kernel kill a process group when the pipe's other end closes.

    That works if this process is killed, and if the worker is deep in Habitat's own code.
    """
    fcntl.fcntl(read_end, fcntl.F_SETOWN, -group)
    fcntl.fcntl(read_end, fcntl.F_SETSIG, signal.SIGKILL)
    fcntl.fcntl(read_end, fcntl.F_SETFL, os.O_ASYNC)


def _kill(process: "subprocess.Popen[bytes]") -> None:
    if process.returncode is None:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)


def _end(process: "subprocess.Popen[bytes]", files: contextlib.ExitStack) -> None:
    _kill(process)
    process.wait()
    with contextlib.suppress(BrokenPipeError):  # from flushing half a request
        files.close()
