import csv

import pytest

from tests.kit import LIST, SAMPLE, json_lines, need_corpus


def test_reproduce_meets_table_3_and_reports_every_figure(cli, tmp_path):
    spambase = need_corpus("spambase") / "spambase.data"
    cli(
        "reproduce",
        "--lingspam",
        need_corpus("lingspam_public"),
        "--spambase",
        spambase,
        "--out",
        tmp_path,
    )

    def rows(name):
        return list(csv.reader((tmp_path / f"{name}.csv").read_text().splitlines()))[1:]

    paper = [(88.60, 97.39), (81.93, 98.79), (59.91, 100)]
    for row, (recall, precision) in zip(rows("sakkis-table3"), paper, strict=True):
        assert float(row[2]) == pytest.approx(recall, abs=3)
        assert float(row[4]) == pytest.approx(precision, abs=1)
        assert float(row[6]) > 1
    words = rows("sakkis-table1")
    assert len({row[1] for row in words} & {row[3] for row in words}) >= 40
    page = (tmp_path / "index.html").read_text()
    for number in range(1, 9):
        assert (tmp_path / f"sakkis-figure{number}.svg").read_text()[-2000:] in page
        assert rows(f"sakkis-figure{number}")
    assert {row[3] for row in rows("claims")} == {"True", "False"}


def test_an_owner_sweeps_settings_on_their_own_list(cli, taught):
    sweep = "--k", "1:3", "--attributes", "20,40", "--cost", "1,9"
    runs = json_lines(cli("evaluate", "--list", LIST, *sweep, "--json"))
    assert len(runs) == 12
    assert sum(run["recommended"] for run in runs) == 2
    assert min(run["wacc"] for run in runs) > 0.8


@pytest.mark.parametrize("path", [SAMPLE, SAMPLE / "README.md", SAMPLE / "nothing"])
def test_a_wrong_corpus_says_what_was_expected(cli, tmp_path, path):
    assert b"expected" in cli("evaluate", path, status=1).stderr
    arguments = "--lingspam", path, "--spambase", path, "--out", tmp_path
    assert b"expected lingspam_public" in cli("reproduce", *arguments, status=1).stderr
