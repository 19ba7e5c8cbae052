"""Starts a launch file's processes, notices the first to end, and leaves none behind."""

import contextlib
import ctypes
import os
import selectors
import signal
import subprocess
import time
from collections.abc import Sequence
from dataclasses import dataclass

ERROR_PIPE = "CROSSNAV_ERROR_FD"  # names the descriptor on which a node may say why it ends
REFUSED = 2  # the status of a node whose settings or models are wrong, which no restart mends
GRACE_SECONDS = 5.0  # from SIGTERM to SIGKILL
PR_SET_PDEATHSIG = 1


@dataclass(frozen=True)
class Program:
    name: str
    command: list[str]
    environment: dict[str, str]
    required: bool  # its end ends the run
    respawn_delay: float | None  # s before it is started again; None if it is not


@dataclass(frozen=True)
class Ending:
    program: Program
    status: int  # negative for a signal
    error: str  # what it wrote to the error pipe


class Processes:
    """A context manager. On leaving it, every process has ended."""

    def __init__(self) -> None:
        self._running: list[subprocess.Popen[bytes]] = []
        self._due: list[tuple[float, Program]] = []
        self._pipes = selectors.DefaultSelector()

    def __enter__(self) -> "Processes":
        return self

    def start(self, programs: Sequence[Program]) -> None:
        prctl, launcher = ctypes.CDLL(None).prctl, os.getpid()

        def end_with_launcher() -> None:
            prctl(PR_SET_PDEATHSIG, signal.SIGTERM)
            if os.getppid() != launcher:
                os._exit(1)

        for program in programs:
            reader, writer = os.pipe()
            process = subprocess.Popen(
                program.command,
                env={**program.environment, ERROR_PIPE: str(writer)},
                stdin=subprocess.DEVNULL,
                pass_fds=[writer],
                start_new_session=True,  # Ctrl-C reaches the launcher alone, which passes it on
                preexec_fn=end_with_launcher,
            )
            self._running.append(process)
            os.close(writer)
            self._pipes.register(reader, selectors.EVENT_READ, (program, process, bytearray()))

    def start_later(self, program: Program, seconds: float) -> None:
        """It starts while `next_ending` waits."""
        self._due.append((time.monotonic() + seconds, program))

    def next_ending(self) -> Ending:
        """Wait until a process ends, which closes its pipe."""
        while True:
            now = time.monotonic()
            self.start([program for due, program in self._due if due <= now])
            self._due = [(due, program) for due, program in self._due if due > now]
            wait = min((due - now for due, _ in self._due), default=None)
            for key, _ in self._pipes.select(wait):
                program, process, error = key.data
                if text := os.read(key.fd, 65536):
                    error += text
                    continue
                self._pipes.unregister(key.fd)
                os.close(key.fd)
                status = process.wait()
                self._running.remove(process)
                return Ending(program, status, error.decode(errors="replace"))

    def __exit__(self, *_: object) -> None:
        try:
            self._signal(signal.SIGTERM)
            deadline = time.monotonic() + GRACE_SECONDS
            for process in self._running:
                with contextlib.suppress(subprocess.TimeoutExpired):
                    process.wait(max(0.0, deadline - time.monotonic()))
        finally:  # a second Ctrl-C cuts the grace short
            self._signal(signal.SIGKILL)
            for process in self._running:
                process.wait()
            for key in self._pipes.get_map().values():
                os.close(key.fd)
            self._pipes.close()

    def _signal(self, number: signal.Signals) -> None:
        for process in self._running:
            if process.poll() is None:
                os.killpg(process.pid, number)
