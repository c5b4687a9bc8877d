"""Timing processes and calls, and printing the rows."""

import os
import re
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
    peak: float = 0  # MiB

    def __add__(self, other):
        return Cost(self.wall + other.wall, self.cpu + other.cpu, max(self.peak, other.peak))


def spawn(command, home, stdin, ok):
    """The time that a whole process takes."""
    environment = os.environ | {"DEJASPAM_HOME": str(home)}
    environment.pop("PYTHONDONTWRITEBYTECODE", None)
    with Path(stdin).open("rb") as source:
        words, start = list(map(str, command)), time.perf_counter()
        process = subprocess.Popen(words, stdin=source, stdout=subprocess.DEVNULL, env=environment)
        _, status, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - start
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode not in ok:
        raise subprocess.CalledProcessError(process.returncode, command[:8])
    return Cost(wall, usage.ru_utime + usage.ru_stime)


def run(*command, home=None, stdin=os.devnull, ok=(0,)):
    """The same under GNU time, for a peak that would otherwise include this program's."""
    with tempfile.NamedTemporaryFile("r") as report:
        cost = spawn(["time", "-q", "-f", "%M", "-o", report.name, *command], home, stdin, ok)
        return cost._replace(peak=int(report.read()) / 1024)


def call(function):
    """A call in this process, whose peak is the whole benchmark's."""
    start, cpu = time.perf_counter(), time.process_time()
    function()
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    return Cost(time.perf_counter() - start, time.process_time() - cpu, peak)


def serving(process, function):
    """A call's wall time, with the CPU time and peak of the server that it keeps busy."""
    cpu = usage(process.pid).cpu
    wall, after = call(function).wall, usage(process.pid)
    return Cost(wall, after.cpu - cpu, after.peak)


def usage(pid):
    """What a running process and its children have used so far."""
    folder = Path(f"/proc/{pid}")
    ticks = sum(map(int, (folder / "stat").read_text().rpartition(")")[2].split()[11:13]))
    peak = int(re.search(r"VmHWM:\s*(\d+)", (folder / "status").read_text())[1]) / 1024
    children = subprocess.run(["pgrep", "-P", str(pid)], capture_output=True).stdout.split()
    own = Cost(0, ticks / os.sysconf("SC_CLK_TCK"), peak)
    return sum((usage(int(child)) for child in children), own)


def median(measure, times=3):
    return sorted(measure() for _ in range(times))[times // 2]


def medians(*measures, times=3):
    """Each one's median, from rounds in which they take turns, so that drift touches all alike."""
    rounds = [[measure() for measure in measures] for _ in range(times)]
    return [sorted(costs)[times // 2] for costs in zip(*rounds, strict=True)]


def line(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def table(*headings):
    print()
    line(*headings)
    line(*["---"] * len(headings))


def heading(title, *more):
    table(title, "Wall ms", "CPU ms", "Peak MiB", "Per second", "Times the peer's speed", *more)


def row(name, cost, count=1, peer=None, *more):
    ratio = f"{peer.wall / cost.wall:.2f}" if peer else ""
    wall, cpu = (f"{s * 1000:,.{0 if s > 0.1 else 2}f}" for s in (cost.wall, cost.cpu))
    line(name, wall, cpu, f"{cost.peak:,.0f}", f"{count / cost.wall:,.0f}", ratio, *more)
    return cost
