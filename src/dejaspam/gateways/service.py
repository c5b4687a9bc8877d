"""The gate for many clients at once. Nothing that can wait or take long runs on the event loop."""

import asyncio
import time
from collections import deque
from threading import Lock

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

from dejaspam.filtering.filter import Filter
from dejaspam.filtering.policy import Judge
from dejaspam.gateways.gate import Arrival, Outcome, find_judge, record, weigh
from dejaspam.mail.post import Post
from dejaspam.store.accounts import LEASE_SECONDS, Accounts, Token
from dejaspam.store.log import Line

_SMALL_BYTES = 48 << 10  # Such a post is scored sooner than it could be handed to a thread.
_FIT_SECONDS = 20
_BACKLOG = 2000


class Service:
    def __init__(self, site: Filter) -> None:
        self.site = site
        self.names: set[str] = set()  # Every address and alias of a list.
        self._judges: dict[str, Judge] = {}  # Those known to be up to date.
        self._finding: dict[str, asyncio.Future[Judge | str]] = {}
        self._seen: object = None
        self._leases: dict[str, tuple[Token, float]] = {}
        self._unwritten: deque[tuple[Line, Post]] = deque()
        self._writing = Lock()
        self.metrics = it = CollectorRegistry()
        ProcessCollector(registry=it)
        self._posts = Counter("dejaspam_posts", "Posts", ["gateway", "action"], registry=it)
        self._seconds = Histogram("dejaspam_seconds", "Time to a verdict", registry=it)
        backlog = Gauge("dejaspam_unwritten", "Log lines not yet stored", registry=it)
        backlog.set_function(self._unwritten.__len__)
        site.models.refit_in_background(self.changed)

    def changed(self) -> None:
        """Each list's next post will look for new lessons first."""
        self._judges = {}

    def watch(self) -> None:
        """Notice what other processes have taught, and new settings."""
        settings = self.site.settings
        if (now := (self.site.examples.revision(), settings)) != self._seen:
            self.changed()
            self.names = {*self.site.addresses(), *settings.aliases}
            self._seen = now
            for address in self.site.models.large():
                find_judge(self.site, address)

    async def token(self, secret: str) -> Token | None:
        now = time.monotonic()
        token, until = self._leases.get(secret, (None, now))
        if now < until:
            return token
        if token := await asyncio.to_thread(Accounts(self.site.database).token, secret):
            self._leases[secret] = token, now + LEASE_SECONDS
        return token

    async def screen(self, arrival: Arrival) -> Outcome:
        start = time.perf_counter()
        judges = {it: self._judges.get(it) or await self._find(it) for it in arrival.recipients}
        if len(arrival.raw) <= _SMALL_BYTES and not arrival.secret:
            outcome = weigh(self.site, arrival, judges)
        else:
            outcome = await asyncio.to_thread(weigh, self.site, arrival, judges)
        behind = len(self._unwritten) > _BACKLOG
        urgent = behind or any(it.action == "discard" for it in outcome.lines)
        recorded = urgent and await asyncio.to_thread(record, self.site, outcome)
        if not (recorded or behind):
            self._unwritten.extend(outcome.logged)
        self._posts.labels(arrival.gateway, outcome.action).inc()
        self._seconds.observe(time.perf_counter() - start)
        return outcome

    def write_log(self) -> None:
        """Store the waiting lines in one transaction. If that fails, they go on waiting."""
        with self._writing:
            if logged := list(self._unwritten):
                self.site.log.add(logged)
                for _ in logged:
                    self._unwritten.popleft()

    async def _find(self, address: str) -> Judge | str:
        """Posts for one list share one search, so that a slow fit takes only one thread."""
        if address not in self._finding:
            finding = asyncio.get_running_loop().run_in_executor(None, self._judge, address)
            finding.add_done_callback(lambda _: self._finding.pop(address))
            self._finding[address] = finding
        try:
            return await asyncio.wait_for(asyncio.shield(self._finding[address]), _FIT_SECONDS)
        except TimeoutError:
            return "the list's model is still being fitted"

    def _judge(self, address: str) -> Judge | str:
        judges = self._judges  # If anything changes meanwhile, this is no longer the one in use.
        if not isinstance(judge := find_judge(self.site, address), str):
            judges[address] = judge
        return judge
