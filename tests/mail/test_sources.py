import bz2
import gzip
import lzma
import subprocess
import tracemalloc

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bench.corpora import as_mbox
from dejaspam import SourceError, read_sources
from dejaspam.mail import mbox, streams
from dejaspam.mail.post import read_post
from tests.kit import ARCHIVE, message, need_corpus, need_program

PATCH = f"From {'a' * 40} Mon Sep 17 00:00:00 2001\nFrom: author@example.org\n\nA patch"
MESSAGES = [*ARCHIVE[:3], message("Hi\n\nFrom here on\nNote: it rains"), message(f"See\n\n{PATCH}")]
CLEAN = as_mbox(MESSAGES)


def read(*sources):
    posts = (read_post(found.raw) for found in read_sources(*sources))
    return [(post.sender, post.date, post.subject, post.text) for post in posts]


EXPECTED = [(p.sender, p.date, p.subject, p.text) for p in map(read_post, MESSAGES)]
SAVED = {
    "clean": CLEAN,
    "crlf": CLEAN.replace(b"\n", b"\r\n"),
    "cr": CLEAN.replace(b"\n", b"\r"),
    "bom": b"\xef\xbb\xbf" + CLEAN,
    "utf-16": CLEAN.decode().encode("utf-16"),
    "blank lines first": b"\n \r\n" + CLEAN,
    "no final newline": CLEAN.rstrip(),
    "unescaped From": CLEAN.replace(b">From ", b"From "),
    "bare separators": CLEAN.replace(b" Thu Jan  1 00:00:00 1970", b""),
    "gzip": gzip.compress(CLEAN),
    "gzip twice": gzip.compress(gzip.compress(CLEAN)),
    "bzip2": bz2.compress(CLEAN),
    "xz": lzma.compress(CLEAN),
}


@pytest.mark.parametrize("form", SAVED)
def test_an_mbox_reads_the_same_however_it_was_saved(tmp_path, form):
    (path := tmp_path / "ARCHIVE.Dat").write_bytes(SAVED[form])
    assert read(path) == EXPECTED


@given(st.integers(40, 3000))
def test_block_boundaries_do_not_matter(size):
    blocks = [CLEAN[start : start + size] for start in range(0, len(CLEAN), size)]
    assert list(mbox.split(blocks)) == list(mbox.split([CLEAN]))


@pytest.mark.parametrize("places", [["."], ["cur", "new"]])
def test_folders_and_maildirs_are_read_in_name_order(tmp_path, places):
    for number, raw in enumerate(MESSAGES):
        (folder := tmp_path / places[number % len(places)]).mkdir(exist_ok=True)
        (folder / f"{number}.x").write_bytes(raw)
    (tmp_path / ".DS_Store").write_bytes(b"\0\0")
    assert read(tmp_path) == EXPECTED


def test_a_public_inbox_gives_its_messages_less_those_removed(tmp_path):
    def git(*arguments):
        who = "-c", "user.name=inbox", "-c", "user.email=inbox@example.org"
        subprocess.run([need_program("git"), *who, *arguments], cwd=work, check=True)

    (work := tmp_path / "work").mkdir()
    git("init", "-q")
    removed = message("spam")
    for name, raw in [("m", removed), ("d", removed), *(("m", raw) for raw in MESSAGES)]:
        for old in work.glob("[md]"):
            old.unlink()
        (work / name).write_bytes(raw)
        git("add", "-A")
        git("commit", "-qm", name)
    git("clone", "-q", "--bare", ".", "../inbox/git/0.git")
    assert read(work) == read(tmp_path / "inbox") == read(tmp_path / "inbox/git/0.git") == EXPECTED


@pytest.mark.parametrize("content", [b"", b"%PDF-1.4\n", b"Just some notes\n", b'{"a": 1}'])
def test_a_file_that_is_not_mail_is_named_before_anything_is_read(tmp_path, content):
    (tmp_path / "good").write_bytes(CLEAN)
    (tmp_path / "notes.txt").write_bytes(content)
    with pytest.raises(SourceError, match=r"notes\.txt is not mail"):
        read_sources(tmp_path / "good", tmp_path / "notes.txt")
    skipped = []
    assert len(list(read_sources(tmp_path, skipped=skipped.append))) == len(MESSAGES)
    assert len(skipped) == 1


def test_a_cut_archive_is_an_error(tmp_path):
    (path := tmp_path / "cut.gz").write_bytes(gzip.compress(CLEAN)[:-20])
    with pytest.raises(SourceError, match=r"cut\.gz is damaged"):
        read(path)


def test_an_archive_that_expands_without_end_is_refused(tmp_path):
    filler = gzip.compress(b"a" * (16 << 20))
    (path := tmp_path / "bomb.gz").write_bytes(gzip.compress(CLEAN) + filler * 400)
    with pytest.raises(SourceError, match=f"expands more than {streams._EXPANSION} times"):
        read(path)


def test_memory_does_not_grow_with_the_archive(tmp_path):
    (path := tmp_path / "big").write_bytes(CLEAN * 8000)
    tracemalloc.start()
    assert sum(1 for _ in read_sources(path)) == 8000 * len(MESSAGES)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1 << 20 < path.stat().st_size / 10


@pytest.mark.parametrize(
    ("name", "count"), [("content-length", 29), ("issue1189", 4), ("simple", 3), ("unmunged", 2)]
)
def test_mimekit_mboxes_split_as_mimekit_does(name, count):
    assert len(read(need_corpus("mime") / "mimekit" / f"{name}.mbox.txt")) == count
