"""A private PostgreSQL on loopback."""

import os
import secrets
import shutil
from pathlib import Path

import psycopg
import pytest

from bench.servers import free_port
from tests.hosts import sh


class Postgres:
    def __init__(self, folder):
        found = shutil.which("pg_ctl") or max(
            Path("/usr/lib/postgresql").glob("*/bin/pg_ctl"), default=None
        )
        self._program = found or pytest.skip("PostgreSQL is not installed")
        self._folder, self._port = folder, free_port()
        self._user = "postgres" if os.geteuid() == 0 else None
        if self._user:
            shutil.chown(folder, self._user)
        self._control("initdb", "-o", "--no-sync -U dejaspam -A trust -E UTF8 --locale=C.UTF-8")

    def start(self):
        options = f"-h 127.0.0.1 -p {self._port} -k {self._folder} -c fsync=off"
        self._control("start", "-l", self._folder / "log", "-o", options)

    def crash(self):
        self._control("stop", "-m", "immediate")

    def new_database(self, options=""):
        server, name = f"postgresql://dejaspam@127.0.0.1:{self._port}", f"d{secrets.token_hex(6)}"
        with psycopg.connect(f"{server}/postgres", autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name} {options}")
        return f"{server}/{name}"

    def _control(self, *arguments):
        sh(self._program, "-D", self._folder / "data", *arguments, user=self._user, cwd="/")
