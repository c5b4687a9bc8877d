import httpx
import pytest

from dejaspam.store.accounts import Accounts
from tests.kit import ARCHIVE, HAM, LIST, SPAM

pytestmark = pytest.mark.usefixtures("database")

OTHER = "secret@example.org"
BEES = f"/api/v1/lists/{LIST}"


@pytest.fixture
def api(daemon, taught, cli):
    taught.learn(OTHER, "ham", ARCHIVE)
    token = cli("token", "add", "bot", "--list", LIST.upper()).stdout.decode().strip()
    headers = {"Authorization": f"Bearer {token}"}
    with httpx.Client(base_url=daemon.url, headers=headers, trust_env=False) as client:
        yield client


def test_check_explain_learn_and_forget(api, taught):
    before = api.post(f"{BEES}/check", content=SPAM).json()["score"]
    assert before == taught.check(LIST, SPAM).score
    assert api.post(f"{BEES}/explain", content=SPAM).json()["neighbours"][0]["label"] == "spam"
    learnt = api.post(f"{BEES}/learn?label=spam", content=SPAM).json()
    assert api.post(f"{BEES}/filter", content=SPAM).json()["score"] > before
    assert api.get("/api/v1/lists").json() == [{"list": LIST, "ham": 30, "spam": 13, "note": ""}]
    assert api.post(f"{BEES}/forget?batch={learnt['batch']}").json() == {"forgotten": 1}
    assert api.post(f"{BEES}/filter", content=SPAM).json()["score"] == before
    assert 'dejaspam_posts_total{action="hold",gateway="http"} 2.0' in api.get("/metrics").text


def test_a_post_that_got_through_is_found_and_taught(api, daemon, taught):
    for raw in HAM, SPAM:
        daemon.ask("CHECK", raw, LIST)
    daemon.ask("CHECK", HAM, OTHER)
    message_id = taught.check(LIST, HAM).message_id
    (line,) = api.get(f"{BEES}/log", params={"message_id": message_id}).json()
    assert (line["action"], line["list"]) == ("pass", LIST)
    assert api.post(f"{BEES}/learn?label=spam&logged={line['id']}").json()["new"] == 1
    (theirs,) = taught.log.search([OTHER])
    assert api.post(f"{BEES}/learn?label=spam&logged={theirs.id}").status_code == 404


def test_every_route_needs_a_token_for_its_list(api, daemon):
    paths = httpx.get(f"{daemon.url}/openapi.json", trust_env=False).json()["paths"]
    routes = [(method, path) for path, methods in paths.items() for method in methods]
    assert len(routes) == 10
    for method, path in routes:
        url = path.replace("{name}", OTHER)
        for credentials in "", "Bearer wrong":
            status = api.request(method, url, headers={"Authorization": credentials}).status_code
            assert status == (200 if path == "/healthz" else 401), path
        if "{name}" in path:
            assert api.request(method, url).status_code == 403, path
    assert api.post("/api/v1/lists/*/learn?label=spam", content=HAM).status_code == 403


def test_an_error_names_no_other_list(api, taught):
    token = Accounts(taught.database).add_token("new", ["new@example.org"])
    headers = {"Authorization": f"Bearer {token}"}
    reply = api.post("/api/v1/lists/new@example.org/check", content=HAM, headers=headers)
    assert (reply.status_code, reply.json()) == (404, {"detail": "there is no such list"})


def test_a_token_is_stored_hashed_and_can_be_revoked(api, cli):
    assert api.headers["Authorization"].split()[1].encode() not in cli("export").stdout
    cli("token", "remove", "bot")
    assert api.get("/api/v1/lists").status_code == 401


def test_a_token_in_use_stops_working_as_soon_as_it_is_removed(api, taught):
    assert api.get("/api/v1/lists").status_code == 200
    Accounts(taught.database).remove_token("bot")
    assert api.get("/api/v1/lists").status_code == 401
