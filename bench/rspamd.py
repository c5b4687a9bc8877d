"""Debian's rspamd on loopback, with its network checks off."""

import contextlib
import subprocess

from bench.servers import exchange, free_port, running

NETWORK_MODULES = (
    "arc asn bimi dcc dkim dkim_signing dmarc emails fuzzy_check greylist hfilter history_redis "
    "mx_check phishing rbl rspamd_update spf surbl url_redirector"
).split()


def post(port, path, raw, headers=""):
    head = f"POST {path} HTTP/1.1\r\nHost: a\r\nConnection: close\r\nContent-Length: {len(raw)}\r\n"
    return exchange(port, f"{head}{headers}\r\n".encode() + raw)


@contextlib.contextmanager
def rspamd(home, lessons):
    """Its process and its scanning port, once it has been taught."""
    scanner, controller, redis = free_port(), free_port(), free_port()
    settings = {f"{module}.conf": "enabled = false;" for module in NETWORK_MODULES} | {
        "redis.conf": f'servers = "127.0.0.1:{redis}";',
        "options.inc": 'dns { nameserver = ["127.0.0.1"]; timeout = 0.01s; retransmits = 1; }',
        "worker-normal.inc": f'count = 2; bind_socket = "127.0.0.1:{scanner}";',
        "worker-controller.inc": f'bind_socket = "127.0.0.1:{controller}";',
        "worker-proxy.inc": "enabled = false;",
        "logging.inc": 'type = "console"; level = "error";',
    }
    (home / "override.d").mkdir(parents=True)
    for name, text in settings.items():
        (home / "override.d" / name).write_text(text)
    folders = [f"--var={name}={home}" for name in ("LOCAL_CONFDIR", "DBDIR", "RUNDIR", "LOGDIR")]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    store = "redis-server", "--bind", "127.0.0.1", "--port", redis, "--save", "", "--dir", home
    with (
        running(*store, port=redis, **quiet),
        running("rspamd", "-f", "--insecure", *folders, port=controller, **quiet) as process,
    ):
        for label, raw in lessons:
            post(controller, f"/learn{label}", raw)
        yield process, scanner
