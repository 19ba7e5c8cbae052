"""`crossnav launch`: runs our launch files where `ros2 launch` is not installed."""

import signal
import sys
from contextlib import ExitStack
from pathlib import Path

from crossnav.errors import CrossNavError
from crossnav.paths import share_dir
from crossnav_ros.domains import claim_domain
from crossnav_ros.launch_file import LaunchFile
from crossnav_ros.processes import REFUSED, Ending, Processes, Program


def launch(file: Path, arguments: dict[str, str]) -> int:
    """Run a launch file, by its path or a shipped one's name, and give the exit status.

    A file with a `domain` argument gets a free domain, unless one is given. The run lasts as long
    as the file's last node, and fails if a node marked `on_exit: shutdown` ends before that one.
    A node marked `respawn` is restarted, unless it refused to start, which fails the run.
    Raises CrossNavError if it cannot start.
    """
    shipped = share_dir() / "launch" / file
    description = LaunchFile(shipped if shipped.is_file() and not file.exists() else file)
    with ExitStack() as stack:
        if "domain" in description.arguments:
            arguments = {**arguments, "domain": _domain(arguments.get("domain"), stack)}
        programs = description.programs(arguments)
        if not programs:
            raise CrossNavError(f"{file} starts no node.")
        stack.callback(signal.signal, signal.SIGTERM, signal.signal(signal.SIGTERM, _terminate))
        try:
            ending = _run(programs)
        except KeyboardInterrupt:
            return 128 + signal.SIGINT
    if ending.program is programs[-1] and ending.status == 0:
        return 0
    print(f"Error: {_describe(ending)}", file=sys.stderr)
    return 1


def _domain(given: str | None, stack: ExitStack) -> str:
    if given:
        if not (given.isascii() and given.isdecimal() and int(given) <= 232):
            raise CrossNavError(f"The domain is {given!r}, not a number from 0 to 232.")
        return str(int(given))
    domain, claim = claim_domain()
    stack.enter_context(claim)
    return str(domain)


def _run(programs: list[Program]) -> Ending:
    with Processes() as processes:
        processes.start(programs)
        while True:
            ending = processes.next_ending()
            program = ending.program
            if program.respawn_delay is not None:
                if ending.status == REFUSED:
                    return ending
                print(f"{_describe(ending)} Restarting it.", file=sys.stderr)
                processes.start_later(program, program.respawn_delay)
            elif program.required or program is programs[-1]:
                return ending
            elif ending.status != 0:
                print(_describe(ending), file=sys.stderr)


def _describe(ending: Ending) -> str:
    name = ending.program.name
    if ending.error:
        return f"{ending.error} (in the node {name})"
    if ending.status < 0:
        return (
            f"The node {name} died of signal {-ending.status}, {signal.strsignal(-ending.status)}."
        )
    return f"The node {name} ended with status {ending.status} before the run was done."


def _terminate(number: int, _: object) -> None:
    raise SystemExit(128 + number)
