import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bench.servers import configure
from dejaspam import SITE, Filter, NotFoundError, SourceError
from dejaspam.filtering.settings import METHODS
from tests.kit import ARCHIVE, HAM, JUNK, LIST, SPAM, message, multipart, scores, teach

pytestmark = pytest.mark.usefixtures("database")

POOL = ARCHIVE + JUNK
BASE = dict.fromkeys(ARCHIVE[:20], "ham") | dict.fromkeys(JUNK[:6], "spam")
STEPS = st.tuples(
    st.sampled_from(["ham", "spam", "forget"]),
    st.lists(st.sampled_from(POOL), min_size=1, max_size=4, unique=True),
)


def counts(spam_filter):
    return {status.list: (status.ham, status.spam) for status in spam_filter.status()}


@pytest.mark.parametrize("method", METHODS)
@settings(max_examples=15)
@given(steps=st.lists(STEPS, max_size=8))
def test_scores_depend_only_on_the_examples_stored(method, steps):
    stored = dict(BASE)
    with Filter(":memory:") as lived, Filter(":memory:") as fresh:
        teach(lived, [(label, raw) for raw, label in stored.items()])
        for step, mail in steps:
            if step == "forget":
                assert lived.forget(LIST, mail) == sum(bool(stored.pop(raw, 0)) for raw in mail)
            else:
                learnt = lived.learn(LIST, step, mail)
                assert learnt.new == sum(raw not in stored for raw in mail)
                assert learnt.known == sum(stored.get(raw) == step for raw in mail)
                stored |= dict.fromkeys(mail, step)
            found = scores(lived, POOL, method=method)
        if steps and (step == "forget" or len(mail) > 1):
            teach(fresh, [(stored[raw], raw) for raw in sorted(stored)])
            assert counts(lived) == counts(fresh)
            assert found == scores(fresh, POOL, method=method)


def test_relabelling_the_live_form_moves_the_archived_one(taught):
    live = ARCHIVE[0].partition(b"____")[0].replace(b"[Bees] ", b"").replace(b" at ex", b"@ex")
    assert taught.learn(LIST, "spam", b"Received: by a relay\n" + live).moved == 1
    assert counts(taught) == {LIST: (29, 13)}


def test_a_single_lesson_counts_at_once_in_another_process(taught, home):
    post = message("The club has free honey jars today! Reply now for your order.")
    before = taught.check(LIST, post).score
    with Filter(home) as other:
        other.learn(LIST.upper(), "ham" if before > 0 else "spam", post)
        after = other.check(LIST, post).score
    assert taught.check(LIST, post).score == after
    assert (after - before) * before < 0


def test_undoing_a_batch_puts_back_what_it_moved(taught):
    before = scores(taught, [HAM, SPAM])
    batch = taught.learn(LIST, "spam", [*ARCHIVE[:9], HAM]).batch
    assert taught.forget_batch(LIST, batch) == 10
    assert (counts(taught), scores(taught, [HAM, SPAM])) == ({LIST: (30, 12)}, before)
    with pytest.raises(NotFoundError, match=batch):
        taught.forget_batch(LIST, batch)


def test_a_sender_is_forgotten_on_one_list_or_all(taught):
    for address in "b@example.org", "c@example.org":
        taught.learn(address, "ham", ARCHIVE)
    assert taught.forget_sender("Member1@example.org", LIST) == 5
    assert taught.forget_sender("member1 at example.org") == 10


def test_a_digest_is_taught_as_its_posts(empty):
    digest = multipart("digest", *(b"\n" + raw for raw in ARCHIVE[:3]))
    assert empty.learn(LIST, "ham", digest).new == 3
    assert empty.learn(LIST, "ham", ARCHIVE[:3]).known == 3


def test_an_unreadable_message_does_not_stop_an_import(empty):
    learnt = empty.learn(LIST, "ham", [HAM, b"", HAM, ARCHIVE[0]])
    assert (learnt.new, learnt.known, learnt.unreadable) == (2, 1, 1)


def test_a_failing_source_keeps_what_was_read_and_names_the_batch(empty):
    def mail():
        yield from ARCHIVE
        raise SourceError("cut short")

    with pytest.raises(SourceError, match=r"cut short \(the 30 taught before that are batch \w+"):
        empty.learn(LIST, "ham", mail())
    assert counts(empty) == {LIST: (30, 0)}


def test_lists_are_separate(taught):
    before = scores(taught, [HAM, SPAM])
    teach(taught, [("spam", HAM), ("ham", SPAM)], "other@example.org")
    assert scores(taught, [HAM, SPAM]) == before


@pytest.mark.parametrize("owner", [SITE, "sharer@example.org"])
def test_shared_spam_counts_and_is_never_shown(home, owner):
    configure(home, '[lists."Sharer@example.org"]\nshare_spam = true')
    with Filter(home) as site:
        site.learn(LIST, "ham", ARCHIVE)
        site.learn("sharer@example.org", "ham", SPAM)
        before = site.check(LIST, SPAM).score
        site.learn(owner, "spam", JUNK + ARCHIVE[:2])
        explanation = site.explain(LIST, SPAM)
        assert explanation.verdict.score > max(before, 0)
        nearest = explanation.neighbours[0]
        assert (nearest.shared, nearest.sender, nearest.subject, nearest.date) == (
            True,
            "",
            "",
            None,
        )
        assert site.explain(LIST, ARCHIVE[0]).neighbours[0].label == "ham"


@pytest.mark.parametrize("damage", ["delete", "truncate", "flip"])
def test_the_model_cache_can_be_lost(taught, home, damage):
    before = scores(taught, POOL)
    (path,) = (home / "models").iterdir()
    data = path.read_bytes()
    half = len(data) // 2
    path.write_bytes(data[:half] + (b"\xff" * 64 + data[half + 64 :] if damage == "flip" else b""))
    if damage == "delete":
        shutil.rmtree(path.parent)
    with Filter(home) as again:
        assert scores(again, POOL) == before
