"""What a release stored must go on opening. These files change only with a new scheme or format, and its migration."""

import shutil
from pathlib import Path

import pytest

import isotest
from isotest.pipeline import tasks

DATA = Path(__file__).parents[1] / "data"
KNOWN = [line.split("\t") for line in (DATA / "fingerprints.tsv").read_text().splitlines()[1:]]


@pytest.mark.parametrize("test", dict.fromkeys(row[0] for row in KNOWN))
def test_known_fingerprints(test, monkeypatch):
    monkeypatch.chdir(DATA)
    rows = [row for row in KNOWN if row[0] == test]
    assert [next(isotest.fingerprints(source, test)) for _, source, _ in rows] == [row[2] for row in rows]


def test_a_stored_run_opens_and_needs_no_work(tmp_path, monkeypatch):
    folder = shutil.copytree(DATA / "run", tmp_path / "run")
    stored = isotest.load_run(folder)
    monkeypatch.setattr(tasks.Task, "run", lambda *_: pytest.fail("a stored shard was computed again"))
    again = isotest.audit(DATA / "six.g6", [tally.test for tally in stored.tests], out=folder)
    assert (again.tests, again.beats, stored.tests[0].missed_pairs) == (stored.tests, stored.beats, 4)
