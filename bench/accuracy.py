"""The default method beside bogofilter on whole streams, and on its hard cases."""

import random
import subprocess
import tempfile
from concurrent.futures import ProcessPoolExecutor

import numpy as np

from bench import trials
from bench.corpora import stream
from bench.timing import line, table
from dejaspam.evaluation.measures import least_cost, misordered
from dejaspam.evaluation.replay import Arrival, replay
from dejaspam.filtering.settings import ListSettings
from dejaspam.mail.sources import read_message

STREAMS = "spamassassin", "nvdimm"


def thinned(rows, share):
    """The same order, with one class thinned until `share` of it is spam."""
    odds = sum(label == "spam" for label, _ in rows) / sum(label == "ham" for label, _ in rows)
    wanted, draw = share / (1 - share), random.Random(0).random
    kept = {"spam": wanted / odds, "ham": odds / wanted}
    return [row for row in rows if draw() < kept[row[0]]]


def dejaspam(rows):
    arrivals = (Arrival.of(label, read_message(path)) for label, path in rows)
    return np.array([outcome.verdict.score for outcome in replay(arrivals, ListSettings())])


def bogofilter(rows):
    scores = []
    with tempfile.TemporaryDirectory() as home:
        for label, path in rows:
            command = ["bogofilter", "-C", "-d", home, "-I", path]
            scores.append(
                float(subprocess.run([*command, "-TT"], capture_output=True).stdout or 0.5)
            )
            subprocess.run([*command, "-s" if label == "spam" else "-n"], check=True)
    return np.array(scores)


def labels_of(rows):
    return np.array([label == "spam" for label, _ in rows])


def own_cost(labels, scores, cost):
    stopped = scores > np.log(cost)
    return int(cost * np.sum(stopped & ~labels) + np.sum(~stopped & labels))


def main(scratch):
    streams = {}
    for name in STREAMS:
        rows = streams[name] = stream(name)
        streams[f"{name}, unseen half"] = rows[1::2]
        streams |= {f"{name}, {share:.0%} spam": thinned(rows, share) for share in (0.02, 0.8)}
    table(
        "Stream",
        "Filter",
        "(1 − AUC)%",
        "Least cost, λ = 1",
        "λ = 9",
        "Own cost, λ = 1",
        "λ = 9",
        "λ = 999",
    )
    with ProcessPoolExecutor() as pool:
        jobs = [
            (name, it, pool.submit(it, rows))
            for name, rows in streams.items()
            for it in (bogofilter, dejaspam)
        ]
        for name, scorer, job in jobs:
            labels, scores = labels_of(streams[name]), job.result()
            least = (f"{least_cost(labels, scores, cost):.0f}" for cost in (1, 9))
            own = (
                own_cost(labels, scores, cost) if scorer is dejaspam else "" for cost in (1, 9, 999)
            )
            line(name, scorer.__name__, f"{100 * misordered(labels, scores):.4f}", *least, *own)

    mail = {name: trials.posts(name) for name in STREAMS}
    table("Taught 1,000 real posts and no spam", "Spam held", "Real posts held")
    for name, rows in mail.items():
        line(name, *(f"{share:.1%}" for share in trials.held(*trials.ham_alone(rows))))

    table("Spam held", *STREAMS)
    found = {}
    for train, test in map(trials.divided, mail.values()):
        for name, disguise in trials.disguises(train).items():
            caught = trials.held(*trials.trial(train, trials.changed(test, "spam", disguise)))[0]
            found.setdefault(name, []).append(f"{caught:.1%}")
    for name, shares in found.items():
        line(name, *shares)

    train, test = trials.divided(mail["spamassassin"])
    table("Real posts taught", f"Errors in {len(test):,}")
    line("As they came", trials.errors(*trials.trial(train, test)))
    archived = trials.changed(train, "ham", trials.in_pipermail)
    line("From pipermail", trials.errors(*trials.trial(archived, test)))
    pasted = trials.changed(test, "spam", trials.decorated)
    line(
        "From pipermail, with its prefix and footer pasted into spam",
        trials.errors(*trials.trial(archived, pasted)),
    )
