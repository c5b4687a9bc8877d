"""The daemon's API."""

from __future__ import annotations

import json
import urllib.request
from typing import Any
from urllib.parse import quote, urlencode

_SECONDS = 40
_MOST_BYTES = (64 << 20) + 1  # Enough for the daemon to see that a message is past its limit.
_direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))


class Daemon:
    def __init__(self, url: str, token: str) -> None:
        self._url = url.rstrip("/")
        self._token = token

    def post(self, address: str, verb: str, raw: bytes, **query: str) -> Any:
        url = f"{self._url}/api/v1/lists/{quote(address, safe='@')}/{verb}"
        url += f"?{urlencode(query, errors='replace')}"
        request = urllib.request.Request(url, raw[:_MOST_BYTES], {"Content-Type": "message/rfc822"})
        request.add_unredirected_header("Authorization", f"Bearer {self._token}")
        with _direct.open(request, timeout=_SECONDS) as response:
            return json.loads(response.read() or "null")
