import subprocess
import sys
import zipfile

from bench.corpora import ROOT
from tests.kit import LIST, SAMPLE


def test_the_wheel_does_the_main_job_away_from_the_checkout(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path)

    def python(*arguments):  # The folder that Python starts in comes first on its path.
        return subprocess.check_output([sys.executable, *arguments], cwd=tmp_path, text=True)

    assert str(tmp_path) in python("-c", "import dejaspam; print(dejaspam.__file__)")
    python("-m", "dejaspam", "learn", "--list", LIST, "--ham", SAMPLE / "archive.mbox")
    python("-m", "dejaspam", "learn", "--list", LIST, "--spam", SAMPLE / "spam.mbox")
    assert "hold" in python("-m", "dejaspam", "check", "--list", LIST, SAMPLE / "new/prize.eml")
