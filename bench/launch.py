"""Run a command, and write its exit code, times and peak memory to a file.

A child starts with its parent's peak memory as its own, so the parent has to be this small.
"""

import os
import sys
import time


def main(report: str, command: list[str]) -> None:
    started = time.perf_counter()
    _, status, usage = os.wait4(os.posix_spawnp(command[0], command, os.environ), 0)
    wall = time.perf_counter() - started
    with open(report, "w") as file:
        cpu = usage.ru_utime + usage.ru_stime
        print(os.waitstatus_to_exitcode(status), wall, cpu, usage.ru_maxrss, file=file)


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2:])
