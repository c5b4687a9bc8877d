"""`learn` and `check` beside bogofilter, as whole processes."""

import tempfile
from functools import partial
from pathlib import Path

from bench.corpora import as_mbox, lingspam_parts, of_label, stream
from bench.timing import DEJASPAM, call, heading, median, medians, row, run
from dejaspam import Filter, read_sources

LIST = "--list", "bench@example.org"
VERDICTS = 0, 1, 2  # bogofilter's exit statuses.


def real_mail():
    rows = stream("nvdimm") + stream("spamassassin")
    rows += [row for part in lingspam_parts() for row in part]
    return [(label, path.read_bytes()) for label, path in rows]


def write_lessons(folder, rows):
    for label in "ham", "spam":
        (folder / label).write_bytes(as_mbox(of_label(rows, label)))
    (folder / "one").write_bytes(rows[0][1])


def teach_bogofilter(folder, home):
    bogofilter = "bogofilter", "-C", "-d", home
    cost = run(*bogofilter, "-M", "-n", stdin=folder / "ham")
    cost += run(*bogofilter, "-M", "-s", stdin=folder / "spam")
    return cost + run(*bogofilter, "-T", stdin=folder / "one", ok=VERDICTS)


def teach_dejaspam(folder, home):
    cost = run(DEJASPAM, "learn", *LIST, "--ham", folder / "ham", home=home)
    cost += run(DEJASPAM, "learn", *LIST, "--spam", folder / "spam", home=home)
    return cost + run(DEJASPAM, "check", *LIST, folder / "one", home=home)


def from_empty(teach, scratch):
    with tempfile.TemporaryDirectory(dir=scratch) as home:
        return teach(scratch, Path(home))


def main(scratch):
    mail = real_mail()
    heading("Whole processes")
    for rows in mail[::100], mail:
        write_lessons(scratch, rows)
        teachers = (partial(from_empty, it, scratch) for it in (teach_bogofilter, teach_dejaspam))
        beside(f"learn {len(rows):,}, to the first verdict", len(rows), *teachers)

    write_lessons(scratch, mail[::2])
    teach_bogofilter(scratch, scratch)
    teach_dejaspam(scratch, home := scratch / "home")
    unseen, mbox = [raw for _, raw in mail[1::2]], scratch / "unseen"
    for messages in unseen[::50], unseen * 2:
        mbox.write_bytes(as_mbox(messages))
        peer = beside(
            f"check {len(messages):,}",
            len(messages),
            partial(run, "bogofilter", "-C", "-d", scratch, "-M", "-T", stdin=mbox, ok=VERDICTS),
            partial(run, DEJASPAM, "check", *LIST, "--json", mbox, home=home),
        )
        with Filter(home) as site:
            cost = median(lambda: call(lambda: list(site.check_many(LIST[1], read_sources(mbox)))))
        row(f"Filter.check_many: {len(messages):,}, in one process", cost, len(messages), peer)


def beside(work, count, *measures):
    peer, ours = medians(*measures, times=5)
    row(f"bogofilter: {work}", peer, count)
    row(f"dejaspam: {work}", ours, count, peer)
    return peer
