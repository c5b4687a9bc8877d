import math

import pytest

from dejaspam import Filter, SettingsError
from tests.kit import ARCHIVE, HAM, LIST, SPAM, message


def verdict(home, settings, raw=SPAM, **options):
    (home / "config.toml").write_text(settings)
    with Filter(home) as site:
        return site.check(LIST, raw, **options)


@pytest.mark.parametrize(
    ("ladder", "action", "intended"),
    [
        ("", "hold", "hold"),
        ("hold = false", "pass", "pass"),
        ("tag = 1\nhold = 1e6", "tag", "tag"),
        ("return = 2\nmoderator = 'owner@example.org'", "hold", "return"),
        ("discard = 2", "discard", "discard"),
        ("discard = 2\nshadow = true", "pass", "discard"),
        ("discard = 2\nmethod = 'memory'", "hold", "hold"),
    ],
)
def test_the_highest_rung_wins(taught, home, ladder, action, intended):
    found = verdict(home, f"[defaults]\n{ladder}")
    assert (found.action, found.intended, found.verdict) == (action, intended, "spam")
    assert verdict(home, f"[defaults]\n{ladder}", HAM).action == "pass"


def test_a_rung_is_reached_only_above_its_cost(taught, home):
    odds = math.exp(taught.check(LIST, SPAM).score)
    actions = [verdict(home, f"[defaults]\nhold = {odds * it}").action for it in (0.999, 1.001)]
    assert actions == ["hold", "pass"]


def test_a_lists_table_is_laid_over_the_defaults(taught, home):
    settings = f'[defaults]\ndiscard = 2\nshadow = true\n[lists."{LIST.upper()}"]\nshadow = false'
    assert verdict(home, settings).action == "discard"


def test_only_a_calibrated_score_goes_past_hold(taught, home):
    ladder = "[defaults]\nhold = false\ndiscard = 1e-9"
    assert verdict(home, ladder, message("", subject="WIN")).action == "hold"
    taught.learn("new@example.org", "ham", ARCHIVE)
    taught.learn("tiny@example.org", "ham", ARCHIVE[:3])
    with Filter(home) as site:
        actions = [site.check(f"{name}@example.org", SPAM).action for name in ("new", "tiny")]
    assert actions == ["hold", "pass"]


def test_our_own_tag_counts_for_nothing(taught):
    tagged = SPAM.replace(b"Subject: ", b"Subject: [spam?] ")
    assert taught.check(LIST, tagged).score == taught.check(LIST, SPAM).score


@pytest.mark.parametrize(
    ("settings", "complaint"),
    [
        ("[defaults]\ntag = 1", "`tag` at 1 can never win"),
        ("[lists.a]\nhold = 1000\ndiscard = true", r'\[lists."a"\]: `hold` at 1000 can never win'),
        ("[defaults]\nreturn = 9", "`return` needs `moderator`"),
        ("[defaults]\nhold = -1", "hold"),
        ("[defaults]\nhold = nan", "hold"),
        ("[defaults]\nhold = 'yes'", "hold"),
        ("[defaults]\nshaddow = true", "no setting `shaddow`"),
        ("[lists.a]\naliases = ['x']\n[lists.b]\naliases = ['X']", "x stands for two lists"),
        ("[mailman]\nuser = 'a'", "needs `password`"),
        ("log_days = 0", "log_days"),
    ],
)
def test_a_bad_setting_is_named(taught, home, settings, complaint):
    with pytest.raises(SettingsError, match=complaint):
        verdict(home, settings)
