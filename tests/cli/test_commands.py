import gzip
import mailbox

import pytest

from bench.corpora import as_mbox
from tests.kit import HAM, LIST, SAMPLE, SPAM, json_lines, message, need_stream, teach

ON_LIST = "--list", LIST


def test_from_an_archive_to_a_verdict_and_back(cli):
    assert b"30 new, 0 known" in cli("learn", *ON_LIST, "--ham", SAMPLE / "archive.mbox").stdout
    junk = (SAMPLE / "spam.mbox").read_bytes()
    (learnt,) = json_lines(cli("learn", *ON_LIST, "--spam", "--json", "-", stdin=junk))
    verdicts = json_lines(cli("check", *ON_LIST, "--json", SAMPLE / "new"))
    assert [it["action"] for it in verdicts] == ["pass", "hold", "hold", "pass"]
    assert verdicts[1]["message_id"] == "<202.made-up@example.org>"
    assert b"You have won!!!" in cli("explain", *ON_LIST, "-", stdin=SPAM).stdout
    assert cli("forget", *ON_LIST, "--batch", learnt["batch"]).stdout == b"12 forgotten\n"
    (status,) = json_lines(cli("status", "--json"))
    assert (status["list"], status["ham"], status["spam"]) == (LIST, 30, 0)


def test_real_mail_scores_the_same_in_every_container(cli, empty, tmp_path):
    rows = need_stream("spamassassin")
    teach(empty, rows[::10])
    mail = [raw for _, raw in rows[1::15]]
    (tmp_path / "mbox").write_bytes(as_mbox(mail))
    (tmp_path / "gz").write_bytes(gzip.compress(as_mbox(mail).replace(b"\n", b"\r\n")))
    mailbox.Maildir(tmp_path / "maildir")
    (tmp_path / "loose").mkdir()
    for number, raw in enumerate(mail):
        (tmp_path / "maildir" / "cur" / f"{number:04}:2,S").write_bytes(raw)
        (tmp_path / "loose" / f"{number:04}.EML").write_bytes(raw)
    first, *others = (
        [it["score"] for it in json_lines(cli("check", *ON_LIST, "--json", tmp_path / name))]
        for name in ("mbox", "gz", "maildir", "loose")
    )
    assert len(first) == len(mail)
    assert others == [first] * 3


@pytest.mark.parametrize(
    ("arguments", "status", "complaint"),
    [
        (["check", "--list", "x@example.org", "-"], 1, f"known lists: {LIST}"),
        (["check", *ON_LIST, "missing.eml"], 1, "missing.eml does not exist"),
        (["check", *ON_LIST, "--cost", "nan", "-"], 1, "cost"),
        (["learn", *ON_LIST, "--ham", SAMPLE / "README.md"], 1, "README.md is not mail"),
        (["learn", *ON_LIST, "-"], 2, "--ham or --spam"),
        (["learn", "--site", "--ham", "-"], 1, "only spam"),
        (["forget", *ON_LIST], 2, "one of SOURCE"),
        (["import", "-"], 1, "line 1"),
    ],
)
def test_an_error_is_one_clear_line(cli, taught, arguments, status, complaint):
    (line,) = cli(*arguments, stdin=HAM, status=status).stderr.decode().splitlines()
    assert complaint in line


@pytest.mark.parametrize("flags", [[], ["--json"]])
def test_mail_cannot_drive_the_terminal(cli, taught, flags):
    hostile = message(subject="=?utf-8?q?=1B[2J=C2=9B=E2=80=AE[red]?=")
    output = cli("check", *ON_LIST, *flags, "-", stdin=hostile).stdout.decode()
    assert "[red]" in output
    assert all(line.isprintable() for line in output.split("\n"))


def test_a_compressed_backup_restores(cli, taught, tmp_path):
    cli("export", backup := tmp_path / "backup.gz")
    assert backup.stat().st_mode & 0o077 == 0
    assert b"42 new" in cli("import", backup, DEJASPAM_HOME=str(tmp_path / "copy")).stdout
