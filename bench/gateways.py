"""The daemon beside rspamd, and one post at a time beside bogofilter and a bare Python."""

import socket
import statistics
import struct
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from bench.bulk import LIST, VERDICTS, real_mail, teach_bogofilter, teach_dejaspam, write_lessons
from bench.rspamd import post, rspamd
from bench.servers import Daemon
from bench.timing import DEJASPAM, call, heading, line, medians, row, run, serving, spawn, table
from dejaspam import Filter
from dejaspam.store.accounts import Accounts

ADDRESS = LIST[1]
CLIENTS = 4
COMPILING_SECONDS = 60  # rspamd is slow until it has compiled its expressions.


def main(scratch):
    mail = real_mail()
    write_lessons(scratch, mail[::2])
    teach_bogofilter(scratch, scratch)
    teach_dejaspam(scratch, home := scratch / "home")
    unseen = [raw for _, raw in mail[1::2]]
    with Filter(home) as site, Daemon(home) as daemon:
        bearer = f"Authorization: Bearer {Accounts(site.database).add_token('bench', None)}\r\n"

        def api(route, raw):
            return post(daemon.http, f"/api/v1/lists/{ADDRESS}/{route}", raw, bearer)

        daemon.score(unseen[0], ADDRESS)
        under_load(scratch, daemon, api, mail[::20], unseen[::3])
        one_at_a_time(scratch, daemon, site, unseen)
        lessons(daemon, api, mail[1::100])


def under_load(scratch, daemon, api, taught, unseen):
    with rspamd(scratch / "rspamd", taught) as (peer, port):
        time.sleep(COMPILING_SECONDS)
        servers = {
            "rspamd": (peer, partial(post, port, "/checkv2"), b'"score"'),
            "spamd": (daemon.process, lambda raw: daemon.ask("CHECK", raw, ADDRESS), b"Spam: "),
            "milter": (daemon.process, partial(through_milter, daemon.milter), b"X-Dejaspam-Score"),
            "HTTP": (daemon.process, partial(api, "filter"), b'"score"'),
        }
        for size, posts in (
            ("real posts", unseen),
            ("posts of 1 MB", list(map(large, unseen[:100]))),
        ):
            heading(f"{len(posts):,} {size}, from {CLIENTS} clients", "99th percentile, ms")
            middles = medians(*(partial(load, *server, posts) for server in servers.values()))
            for name, (cost, slowest) in zip(servers, middles, strict=True):
                row(name, cost, len(posts), middles[0][0], f"{slowest * 1000:.1f}")


def load(process, ask, expected, posts):
    def timed(raw):
        start = time.perf_counter()
        assert expected in ask(raw)
        return time.perf_counter() - start

    def client(number):
        seconds.extend(map(timed, posts[number::CLIENTS]))

    seconds = []
    with ThreadPoolExecutor(CLIENTS) as pool:
        cost = serving(process, lambda: list(pool.map(client, range(CLIENTS))))
    return cost, statistics.quantiles(seconds, n=100)[-1]


def through_milter(port, raw):
    """What Postfix sends for one post, less its waits for each reply."""
    head, _, body = raw.partition(b"\n\n")
    fields = (line.partition(b":") for line in head.replace(b"\n\t", b" ").split(b"\n"))
    packets = [
        b"O" + struct.pack(">III", 6, 0x1FF, 0x1FFFFF),
        b"M<sender@example.net>\0",
        b"R<%b>\0" % ADDRESS.encode(),
        *(b"L%b\0%b\0" % (name, value) for name, _, value in fields),
        *(b"B" + body[start : start + 65535] for start in range(0, len(body), 65535)),
        b"E",
    ]
    with socket.create_connection(("127.0.0.1", port)) as connection:
        connection.sendall(b"".join(struct.pack(">I", len(it)) + it for it in packets))
        reply = b""
        while not reply.endswith(b"\0\0\0\1a") and (more := connection.recv(1 << 16)):
            reply += more
    return reply


def large(raw):
    body = raw.partition(b"\n\n")[2]
    return raw + body * (1_000_000 // len(body))


def one_at_a_time(scratch, daemon, site, unseen):
    spamc = "spamc", "-d", "127.0.0.1", "-p", daemon.spamd, "-u", ADDRESS, "-s", 1 << 27, "-x", "-c"
    groups = [
        {"bogofilter": ("bogofilter", "-C", "-d", scratch, "-T"), "spamc": spamc},
        {
            "python -c pass": (sys.executable, "-c", "pass"),
            "dejaspam filter": (DEJASPAM, "filter", *LIST),
            "dejaspam --help": (DEJASPAM, "--help"),
        },
    ]

    def timer(command, posts):
        def measure():
            file.write_bytes(next(each))
            return spawn(command, daemon.home, file, VERDICTS)

        each = iter(posts)
        return measure

    file, larger = scratch / "post", list(map(large, unseen[::500]))
    for size, posts in ("real post", unseen[::100]), ("post of 1 MB", larger):
        heading(f"One {size} at a time: the median")
        for commands in groups:
            costs = medians(*(timer(it, posts) for it in commands.values()), times=len(posts))
            for (name, command), cost in zip(commands.items(), costs, strict=True):
                peak = run(*command, home=daemon.home, stdin=file, ok=VERDICTS).peak
                row(name, cost._replace(peak=peak), peer=costs[0])
        costs = sorted(call(partial(site.check, ADDRESS, raw)) for raw in posts)
        row("Filter.check", costs[len(costs) // 2])


def lessons(daemon, api, rows):
    """From sending a lesson by HTTP to a verdict that it has changed."""
    seconds = []
    for label, raw in rows:
        before, start = daemon.score(raw, ADDRESS), time.perf_counter()
        if b'"new":1' in api(f"learn?label={label}", raw) and daemon.score(raw, ADDRESS) != before:
            seconds.append(time.perf_counter() - start)
    figures = (f"{1000 * measure(seconds):.1f}" for measure in (statistics.median, max))
    table("Lessons that changed a score", "Median ms", "Slowest ms")
    line(len(seconds), *figures)
