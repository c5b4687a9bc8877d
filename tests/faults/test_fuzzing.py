import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dejaspam.gateways import spamd
from dejaspam.store.accounts import Accounts
from tests.faults import fuzzing
from tests.kit import LIST

EDITS = st.lists(
    st.tuples(st.integers(0, 400), st.integers(0, 9), st.binary(max_size=9)), max_size=4
)


@pytest.mark.parametrize("target", fuzzing.SEEDS)
@settings(max_examples=200)
@given(data=st.data(), edits=EDITS)
def test_damaged_input_breaks_no_parser(target, data, edits):
    raw = data.draw(st.sampled_from(fuzzing.SEEDS[target]))
    for place, cut, junk in edits:
        place %= len(raw) + 1
        raw = raw[:place] + junk + raw[place + cut :]
    target(raw)


def test_a_user_that_is_no_address_is_an_unknown_list():
    assert b"knows no list" in fuzzing.replies(spamd, b"REPORT SPAMC/1.5\nUser: a b\n\nTo: a\n")


def test_the_api_keeps_to_its_description(database, daemon, taught, tmp_path):
    token = Accounts(taught.database).add_token("fuzzer", None)
    (tmp_path / "schemathesis.toml").write_text(f'hooks = "hooks"\n[parameters]\nname = "{LIST}"')
    alias = 'schemathesis.serializer.alias("message/rfc822", "application/octet-stream")'
    (tmp_path / "hooks.py").write_text(f"import schemathesis\n{alias}")
    checks = "not_a_server_error,status_code_conformance,response_schema_conformance,ignored_auth"
    command = [Path(sys.executable).with_name("schemathesis"), "run", f"{daemon.url}/openapi.json"]
    command += ["--header", f"Authorization: Bearer {token}", "--checks", checks, "--seed", "0"]
    command += ["--max-examples", "20", "--phases", "coverage,fuzzing"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
