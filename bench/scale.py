"""One list of up to a million examples, and 3,000 small lists. It needs 20 GB of disk."""

import statistics
import time
from contextlib import ExitStack
from functools import partial

from bench.bulk import LIST, real_mail, teach_dejaspam
from bench.corpora import of_label
from bench.mutants import mutants, write_mutants
from bench.servers import Daemon, wait_for
from bench.timing import call, line, medians, table, usage
from dejaspam import Filter

ADDRESS = LIST[1]
SIZES = 20_000, 200_000, 1_000_000
LISTS, EACH = 3000, 100


def main(scratch):
    mail = real_mail()
    unseen = [raw for _, raw in mail[1::2]]
    one_list(scratch, mail[::2], unseen[::5])
    many_lists(scratch / "many", mail[::2], unseen)


def mib(folder):
    return f"{sum(path.stat().st_size for path in folder.rglob('*')) >> 20:,}"


def one_list(scratch, taught, unseen):
    table("Examples", "Import and fit, s", "Its peak, MiB", "Disk, MiB")
    homes = [scratch / str(size) for size in SIZES]
    for size, home in zip(SIZES, homes, strict=True):
        write_mutants(scratch, taught, size)
        cost = teach_dejaspam(scratch, home)
        line(f"{size:,}", f"{cost.wall:.1f}", f"{cost.peak:,.0f}", mib(home))

    table("Examples", "A post, median ms", "Daemon's peak, MiB", "With a refit, MiB")
    with ExitStack() as stack:
        daemons = [stack.enter_context(Daemon(home)) for home in homes]
        costs = medians(*(partial(latency, it, unseen) for it in daemons))
        for size, daemon, cost in zip(SIZES, daemons, costs, strict=True):
            peak = usage(daemon.process.pid).peak
            refit(daemon, unseen[:2])
            peaks = peak, usage(daemon.process.pid).peak
            line(f"{size:,}", f"{cost * 1000:.2f}", *(f"{it:,.0f}" for it in peaks))


def latency(daemon, posts):
    return statistics.median(call(partial(daemon.score, raw, ADDRESS)).wall for raw in posts)


def refit(daemon, posts):
    (cache,) = (daemon.home / "models").glob("*.npz")
    start = time.time()
    with Filter(daemon.home) as site:
        site.learn(ADDRESS, "ham", posts)
    wait_for(lambda: cache.exists() and cache.stat().st_mtime > start, 1800)


def many_lists(home, taught, unseen):
    addresses = [f"list{number}@example.org" for number in range(LISTS)]
    with Filter(home) as site:
        made = mutants(taught, LISTS * EACH)
        for address in addresses:
            rows = [next(made) for _ in range(EACH)]
            for label in "ham", "spam":
                site.learn(address, label, of_label(rows, label))
    table(f"{LISTS:,} lists of {EACH}", "A post, median ms", "Daemon's peak, MiB", "Models, MiB")
    with Daemon(home) as daemon:
        for name in "Each fitted on demand", "Each loaded on demand":
            asks = (partial(daemon.score, *it) for it in zip(unseen, addresses, strict=False))
            seconds = statistics.median(call(ask).wall for ask in asks)
            peak = usage(daemon.process.pid).peak
            line(name, f"{seconds * 1000:.1f}", f"{peak:,.0f}", mib(home / "models"))
