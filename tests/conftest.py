import os
import subprocess

import pytest
from hypothesis import HealthCheck, settings

from bench.servers import Daemon
from bench.timing import DEJASPAM
from dejaspam import Filter, read_sources
from tests.hosts import open_folder, use_database
from tests.kit import LIST, SAMPLE
from tests.postgres import Postgres

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--fail-on-skip", action="store_true", help="count a skipped test as failed")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and item.config.getoption("--fail-on-skip"):
        report.outcome, report.longrepr = "failed", f"not run: {report.longrepr}"
    return report


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("DEJASPAM_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture(scope="session")
def postgres():
    with open_folder() as folder:
        server = Postgres(folder)
        server.start()
        yield server
        server.crash()


@pytest.fixture(params=["sqlite", "postgresql"])
def database(request, home):
    """Runs a test on each kind of store."""
    if request.param == "postgresql":
        use_database(home, request.getfixturevalue("postgres").new_database())
    return request.param


@pytest.fixture
def empty(home):
    with Filter(home) as spam_filter:
        yield spam_filter


@pytest.fixture
def taught(empty):
    empty.learn(LIST, "ham", read_sources(SAMPLE / "archive.mbox"))
    empty.learn(LIST, "spam", read_sources(SAMPLE / "spam.mbox"))
    return empty


@pytest.fixture
def cli():
    def run(*arguments, stdin=b"", status=0, **environment):
        command = [DEJASPAM, *map(str, arguments)]
        done = subprocess.run(
            command, input=stdin, capture_output=True, env=os.environ | environment
        )
        assert done.returncode == status, done.stderr.decode()
        return done

    return run


@pytest.fixture
def daemon(taught, home):
    with Daemon(home) as running:
        yield running
    assert "Traceback" not in running.said
