"""Timing processes and calls, and printing the rows."""

import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

DEJASPAM = str(Path(sys.executable).with_name("dejaspam"))


class Cost(NamedTuple):
    wall: float
    cpu: float
    peak: float  # MiB

    def __add__(self, other):
        return Cost(self.wall + other.wall, self.cpu + other.cpu, max(self.peak, other.peak))


def run(*command, home=None, stdin=os.devnull, ok=(0,)):
    """A whole process. GNU time reports its peak, which would otherwise include this program's."""
    environment = os.environ | {"DEJASPAM_HOME": str(home)}
    environment.pop("PYTHONDONTWRITEBYTECODE", None)
    with tempfile.NamedTemporaryFile("r") as report, Path(stdin).open("rb") as source:
        timed = ["time", "-q", "-f", "%M", "-o", report.name, *map(str, command)]
        start = time.perf_counter()
        process = subprocess.Popen(timed, stdin=source, stdout=subprocess.DEVNULL, env=environment)
        _, status, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode not in ok:
            raise subprocess.CalledProcessError(process.returncode, command[:8])
        return Cost(wall, usage.ru_utime + usage.ru_stime, int(report.read()) / 1024)


def call(function):
    """A call in this process, whose peak is the whole benchmark's."""
    start, cpu = time.perf_counter(), time.process_time()
    function()
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    return Cost(time.perf_counter() - start, time.process_time() - cpu, peak)


def median(measure, times=3):
    return sorted(measure() for _ in range(times))[times // 2]


def heading(title):
    print(f"\n## {title}\n")
    print("| Work | Wall ms | CPU ms | Peak MiB | Per second | Times the peer's speed |")
    print("|---|--:|--:|--:|--:|--:|")


def row(name, cost, count=1, peer=None):
    ratio = f"{peer.wall / cost.wall:.2f}" if peer else ""
    wall, cpu = (f"{s * 1000:,.{0 if s > 0.1 else 2}f}" for s in (cost.wall, cost.cpu))
    print(f"| {name} | {wall} | {cpu} | {cost.peak:,.0f} | {count / cost.wall:,.0f} | {ratio} |")
    sys.stdout.flush()
    return cost
