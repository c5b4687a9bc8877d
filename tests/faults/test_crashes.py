import contextlib
import random
import subprocess
import time

import pytest

from bench.corpora import as_mbox, of_label
from bench.servers import Daemon, configure, wait_for
from bench.timing import DEJASPAM
from dejaspam import Filter
from tests.faults.traffic import SETTINGS, Traffic, unique
from tests.hosts import Sink, use_database
from tests.kit import (
    ARCHIVE,
    HAM,
    JUNK,
    LIST,
    SAMPLE,
    SPAM,
    need_stream,
    scores,
    screen,
    teach,
    unmarked,
)


def killed(draw, seconds, *arguments, after=lambda: True):
    """Whether the command was cut short. Its output ends only when its workers have gone too."""
    with subprocess.Popen([DEJASPAM, *map(str, arguments)], stdout=subprocess.PIPE) as process:
        wait_for(lambda: after() or process.poll() is not None)
        with contextlib.suppress(subprocess.TimeoutExpired):
            process.wait(draw.uniform(0, seconds))
        process.kill()
        process.communicate(timeout=30)
    return process.returncode != 0


def test_a_killed_import_keeps_earlier_lessons_and_can_be_run_again(
    database, taught, cli, tmp_path
):
    ham, draw = of_label(need_stream("nvdimm"), "ham"), random.Random(0)
    (archive := tmp_path / "archive").write_bytes(as_mbox(ham))
    learn, counts = ("learn", "--list", LIST, "--ham", archive), [30]
    for _ in range(4):
        revision = taught.examples.revision()
        killed(draw, 0.3, *learn, after=lambda old=revision: taught.examples.revision() != old)
        taught.database.verify()
        counts.append(taught.status()[0].ham)
    cli(*learn)
    assert counts == sorted(counts)
    assert 30 < counts[1] < taught.status()[0].ham
    with Filter(":memory:") as clean:
        clean.learn(LIST, "ham", [*ARCHIVE, *ham])
        clean.learn(LIST, "spam", JUNK)
        assert taught.status() == clean.status()
        assert scores(taught, [HAM, SPAM]) == scores(clean, [HAM, SPAM])


def test_a_killed_refit_leaves_no_wrong_model_and_no_litter(empty, home):
    teach(empty, need_stream("spamassassin"))
    expected, draw, cut = scores(empty, [HAM, SPAM]), random.Random(0), 0
    check, models = ("check", "--list", LIST, SAMPLE / "new"), home / "models"
    for seconds, after in [(1.5, lambda: True), (0.02, lambda: any(models.iterdir()))] * 3:
        for path in models.iterdir():
            path.unlink()
        cut += killed(draw, seconds, *check, after=after)
        with Filter(home) as again:
            assert scores(again, [HAM, SPAM]) == expected
        assert len(list(models.glob("*.npz"))) == 1
        assert sum(path.stat().st_size / path.stat().st_nlink for path in models.iterdir()) == (
            next(models.glob("*.npz")).stat().st_size
        )
    assert cut


def test_a_killed_daemon_has_kept_what_it_discarded_and_learnt(database, taught, home):
    configure(home, SETTINGS)
    draw = random.Random(0)
    with Daemon(home) as daemon, Traffic(daemon).running() as traffic:
        for _ in range(4):
            traffic.flows()
            time.sleep(draw.uniform(0, 0.2))
            daemon.process.kill()
            daemon.process.wait()
            daemon.start()
    traffic.assert_kept(home)


@pytest.mark.parametrize("moment", ["claimed", "sent"])
def test_a_killed_release_leaves_the_post_delivered_or_in_quarantine(cli, taught, home, moment):
    draw, posts = random.Random(0), [unique(SPAM) for _ in range(40)]
    with Sink() as sink:
        configure(home, f'smtp = "127.0.0.1:{sink.port}"\n[defaults]\ndiscard = 2')
        with Filter(home) as site:
            ids = [screen(site, raw).lines[0].id for raw in posts]

        def waiting():
            return [it.id for it in taught.quarantine.search(unreleased=True)]

        def progress():
            return (
                len(sink.mail)
                if moment == "sent"
                else sum(b'"passes"' in it for it in taught.export())
            )

        for _ in range(3):
            release, before = ("quarantine", "release", "--again", *waiting()), progress()
            killed(draw, 0.02, *release, after=lambda old=before: progress() > old)
            delivered = {unmarked(raw) for raw in sink.to(LIST)}
            left = waiting()
            assert all(id in left or raw in delivered for id, raw in zip(ids, posts, strict=True))
        assert left
        cli("quarantine", "release", "--again", *left)
    assert {unmarked(raw) for raw in sink.to(LIST)} == set(posts)


def test_postgresql_crashes_under_load_and_every_post_is_logged(postgres, taught, tmp_path):
    use_database(home := tmp_path / "shared", postgres.new_database())
    configure(home, SETTINGS)
    with Filter(home) as site:
        site.import_(taught.export())
        with Daemon(home) as daemon, Traffic(daemon).running() as traffic:
            for _ in range(2):
                traffic.flows()
                held = len(traffic.held)
                postgres.crash()
                try:
                    wait_for(lambda old=held: len(traffic.held) > old + 5)
                finally:
                    postgres.start()
            traffic.flows()
        traffic.assert_kept(home)
        assert len(list(site.log.search())) == len(traffic.held + traffic.discarded)
    assert "Traceback" not in daemon.said
