import contextlib
import shutil
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import dejaspam
from bench.servers import Daemon, configure, wait_for
from dejaspam import Filter, StoreError
from dejaspam.store import database as store
from tests.faults.traffic import SETTINGS, Traffic, unique
from tests.hosts import need_root, sh
from tests.kit import ARCHIVE, HAM, JUNK, LIST, SPAM, marks, screen, unmarked


@contextlib.contextmanager
def mounted(folder, *options):
    need_root()
    sh("mount", *options, folder)
    try:
        yield
    finally:
        sh("umount", "--lazy", folder)


@pytest.fixture
def small_disk(home):
    home.mkdir()
    with mounted(home, "-t", "tmpfs", "-o", "size=32m", "tmpfs"):
        configure(home, SETTINGS)
        yield


def test_a_full_disk_holds_posts_and_refuses_lessons_until_there_is_room(
    small_disk, daemon, cli, home
):
    with Traffic(daemon).running() as traffic:
        traffic.flows()
        subprocess.run(["dd", "if=/dev/zero", f"of={home}/filler", "bs=4k"], capture_output=True)
        wait_for(lambda: len(traffic.held) > 20)
        refusal = cli("learn", "--list", LIST, "--ham", "-", stdin=HAM + b"a b " * 9999, status=1)
        assert b"disk is full" in refusal.stderr
        (home / "filler").unlink()
        traffic.flows()
    daemon.stop()
    traffic.assert_kept(home)
    with Filter(home) as site:
        assert len(list(site.log.search())) == len(traffic.held + traffic.discarded)


def test_a_read_only_home_holds_posts_and_refuses_lessons(taught, cli, home):
    configure(home, SETTINGS)
    before = list(taught.export())
    taught.close()
    with mounted(home, "--bind", "-o", "ro", home):
        out = cli("filter", "--list", LIST, stdin=SPAM).stdout
        assert (marks(out)["Action"], unmarked(out)) == ("hold", SPAM)
        (line,) = cli(
            "learn", "--list", LIST, "--ham", "-", stdin=HAM, status=1
        ).stderr.splitlines()
        assert b"read-only" in line
    assert list(taught.export()) == before


def test_a_read_only_install_compiles_once_into_the_home(taught, home, tmp_path):
    (install := tmp_path / "install").mkdir()
    skipped = shutil.ignore_patterns("__pycache__")
    shutil.copytree(Path(dejaspam.__file__).parent, install / "dejaspam", ignore=skipped)
    environment = {"HOME": str(install), "DEJASPAM_HOME": str(home), "NUMBA_DEBUG_CACHE": "1"}
    command = sys.executable, "-m", "dejaspam", "filter", "--list", LIST
    with mounted(install, "--bind", "-o", "ro", install):
        first, second = (sh(*command, input=HAM, cwd=install, env=environment) for _ in range(2))
    assert marks(first)["Action"] == marks(second)["Action"] == "pass"
    assert b"data saved to '%b" % bytes(home) in first
    assert b"data saved" not in second


@contextlib.contextmanager
def locked(home):
    with contextlib.closing(sqlite3.connect(home / "dejaspam.sqlite3")) as connection:
        connection.execute("BEGIN EXCLUSIVE")
        yield


def test_a_daemon_scores_while_the_database_is_locked_and_catches_up(daemon, taught, home):
    daemon.configure(SETTINGS)
    traffic = Traffic(daemon)
    with ThreadPoolExecutor() as pool, locked(home):
        waiting = pool.submit(traffic.post), pool.submit(traffic.teach)
        assert all(daemon.score(HAM, LIST) < 0 for _ in range(20))
        assert not any(it.done() for it in waiting)
    assert len(traffic.discarded) == len(traffic.taught) == 1
    traffic.assert_kept(home)
    wait_for(lambda: len(list(taught.log.search())) == 21)


def test_a_lock_that_lasts_holds_the_post_and_refuses_the_lesson(taught, home, monkeypatch):
    configure(home, SETTINGS)
    monkeypatch.setattr(store, "_WAIT_SECONDS", 0.1)
    with Filter(home) as site, locked(home):
        assert screen(site, SPAM).action == "hold"
        with pytest.raises(StoreError, match="locked"):
            site.learn(LIST, "ham", HAM)


def test_many_writers_and_readers_can_start_on_an_empty_store(database, cli, home):
    def work(number):
        for raw in [*ARCHIVE, *JUNK][number::12]:
            cli("learn", "--list", LIST, "--ham" if raw in ARCHIVE else "--spam", "-", stdin=raw)
        assert marks(cli("filter", "--list", LIST, stdin=HAM).stdout)["Action"] == "pass"

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(work, range(6)))
    with Filter(home) as site:
        (status,) = site.status()
        assert status.ham + status.spam == sum(n % 12 < 6 for n in range(len(ARCHIVE + JUNK)))
        assert len(list(site.log.search())) == 6


def test_a_backup_taken_under_load_restores(database, taught, cli, home, tmp_path):
    configure(home, SETTINGS)
    with Daemon(home) as daemon, Traffic(daemon).running() as traffic:
        traffic.flows()
        earlier = Traffic(daemon)
        earlier.taught, earlier.discarded = traffic.taught[:], traffic.discarded[:]
        cli("export", backup := tmp_path / "backup.jsonl.gz")
    traffic.assert_kept(home)
    cli("import", backup, DEJASPAM_HOME=str(restored := tmp_path / "restored"))
    earlier.assert_kept(restored)
    with Filter(restored) as site:
        assert {it.id for it in site.quarantine.search()} == {it.id for it in site.log.search()}
        assert site.check(LIST, unique(SPAM)).action == "hold"
