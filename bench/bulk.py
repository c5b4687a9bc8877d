"""`learn` and `check` beside bogofilter, as whole processes."""

import tempfile
from pathlib import Path

from bench.corpora import as_mbox, lingspam_parts, of_label, stream
from bench.timing import DEJASPAM, heading, median, row, run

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
    heading("The command line")
    for rows in mail[::100], mail:
        write_lessons(scratch, rows)
        work = f"learn {len(rows):,}, to the first verdict"
        peer = median(lambda: from_empty(teach_bogofilter, scratch))
        row(f"bogofilter: {work}", peer, len(rows))
        row(
            f"dejaspam: {work}",
            median(lambda: from_empty(teach_dejaspam, scratch)),
            len(rows),
            peer,
        )

    write_lessons(scratch, mail[::2])
    teach_bogofilter(scratch, scratch)
    teach_dejaspam(scratch, home := scratch / "home")
    unseen, mbox = [raw for _, raw in mail[1::2]], scratch / "unseen"
    for messages in unseen[::50], unseen * 2:
        mbox.write_bytes(as_mbox(messages))
        bogofilter = "bogofilter", "-C", "-d", scratch, "-M", "-T"
        peer = median(lambda: run(*bogofilter, stdin=mbox, ok=VERDICTS))
        row(f"bogofilter: check {len(messages):,}", peer, len(messages))
        ours = median(lambda: run(DEJASPAM, "check", *LIST, "--json", mbox, home=home))
        row(f"dejaspam: check {len(messages):,}", ours, len(messages), peer)
