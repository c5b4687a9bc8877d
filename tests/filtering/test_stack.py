import math

import numpy as np
import pytest

from bench import trials
from dejaspam import SITE, Filter
from dejaspam.features.hashing import hash_posts
from dejaspam.learners.stack import nearest
from dejaspam.mail.post import Post
from tests.kit import ARCHIVE, HAM, JUNK, LIST, SPAM, message, need_corpus, scores


@pytest.fixture(scope="module", params=["spamassassin", "nvdimm"])
def mail(request):
    need_corpus(request.param)
    return trials.posts(request.param)


def test_an_archive_alone_holds_most_spam_and_few_real_posts(mail):
    spam, ham = trials.held(*trials.ham_alone(mail))
    assert spam >= 0.6
    assert ham <= 0.015


def test_a_poor_archive_teaches_as_well_as_live_mail(mail):
    train, test = trials.divided(mail)
    allowed = 1.5 * max(trials.errors(*trials.trial(train, test)), 2)
    archived = trials.changed(train, "ham", trials.in_pipermail)
    for posts in test, trials.changed(test, "spam", trials.decorated):
        assert trials.errors(*trials.trial(archived, posts)) <= allowed


def test_disguises_do_not_hide_most_spam(mail):
    train, test = trials.divided(mail)
    for name, disguise in trials.disguises(train).items():
        caught = trials.held(*trials.trial(train, trials.changed(test, "spam", disguise)))[0]
        assert caught > (0.97 if "letters" in name or "width" in name else 0.75), name


def test_one_wrong_lesson_is_not_certainty(mail):
    train, test = trials.divided(mail)
    with Filter(":memory:") as site:
        for wanted in "ham", "spam":
            site.learn_posts(LIST, wanted, (post for label, post in train if label == wanted))
        for post in [post for label, post in test if label == "ham"][::100]:
            before = site.check_posts(LIST, [post])[0].score
            site.learn_posts(LIST, "spam", [post])
            assert before < site.check_posts(LIST, [post])[0].score < math.log(999)


def test_few_examples_give_modest_scores(taught):
    assert max(map(abs, scores(taught, [HAM, SPAM, *JUNK, *ARCHIVE]))) < math.log(200)


def test_a_list_with_no_spam_holds_what_is_odd_but_is_not_calibrated(empty):
    empty.learn(LIST, "ham", ARCHIVE)
    ham, spam = empty.check_many(LIST, [HAM, SPAM])
    assert (ham.action, spam.action, spam.calibrated) == ("pass", "hold", False)
    empty.learn(SITE, "spam", JUNK)
    assert empty.check(LIST, SPAM).score > spam.score


def test_delivery_and_other_filters_headers_count_for_nothing(taught):
    extra = b"Received: by relay\nX-Spam-Status: Yes\nList-Id: <bees>\nX-Mailer: Bulk\n"
    assert scores(taught, [extra + HAM, extra + SPAM]) == scores(taught, [HAM, SPAM])


def test_a_score_does_not_depend_on_its_batch(taught):
    mail = [HAM, message(""), SPAM, b"", message("蜜蜂" * 9000)]
    assert scores(taught, mail) == [taught.check(LIST, raw).score for raw in mail]


@pytest.mark.parametrize(
    "text", ["ｆｒｅｅ money", "FRÉE money", "fr\u200bее mоney", "𝐟𝐫𝐞𝐞  money"]
)
def test_disguised_letters_give_the_same_features(text):
    plain, disguised = (hash_posts([Post(text=it)]) for it in ("free money", text))
    assert plain.grams.hashes.tolist() == disguised.grams.hashes.tolist()
    assert plain.terms.hashes.tolist() == disguised.terms.hashes.tolist()


def test_the_index_finds_cosines_where_nothing_is_left_out():
    random = np.random.default_rng(0)
    texts = [[f"w{word}" for word in random.integers(0, 60, 12)] for _ in range(16)]
    having, vectors = {}, []
    for size, words in enumerate(texts):
        idf = {word: math.log((size + 2) / (having.get(word, 0) + 1)) for word in words}
        vector = {word: math.sqrt(words.count(word)) * idf[word] for word in idf}
        vectors.append({word: it / math.hypot(*vector.values()) for word, it in vector.items()})
        having |= {word: having.get(word, 0) + 1 for word in idf}
    exact = [
        sum(it * other.get(word, 0) for word, it in vectors[-1].items()) for other in vectors[:-1]
    ]
    words = hash_posts([Post(text=" ".join(it)) for it in texts]).words
    index = nearest.with_room(nearest.empty(20), 16)
    cosines = nearest.run(index, 0, words, np.zeros(16, np.uint8), True)[1][-1, 0]
    assert cosines == pytest.approx(sorted(exact, reverse=True)[: nearest.NEAREST], abs=3e-3)
