import gzip
import json

import pytest

from evalcard import Run, load_runs, write_run
from evalcard.formats import limits
from evalcard.model.redaction import _Clues
from tests.support import json_lines, run, trials, write
from tests.transcripts.logs import copilot_turn


@pytest.mark.parametrize("command", ["build", "add", "gate", "validate"])
def test_a_huge_file_is_refused(evalcard, command):
    with write("huge.json", "{").open("r+b") as file:
        file.truncate(limits.MOST_BYTES + 1)
    result = evalcard(command, "huge.json")
    assert result.status == 1
    assert "huge.json: its size is over the limit of 256 MiB" in result.stderr


def test_a_file_that_evalcard_stored_has_a_higher_limit(evalcard, monkeypatch):
    write_run(Run(**run(trials("x", "p" * 100))))
    monkeypatch.setattr(limits, "MOST_BYTES", 1000)
    assert evalcard("validate").status == 0
    monkeypatch.setattr(limits, "MOST_STORED_BYTES", 1000)
    assert "its size is over the limit" in evalcard("validate").stderr


@pytest.mark.parametrize("way", ["add", "write_run"])
def test_a_huge_note_is_cut_before_it_is_searched(evalcard, monkeypatch, way):
    searched, search = [], _Clues.found_in
    monkeypatch.setattr(
        _Clues, "found_in", lambda self, text: searched.append(len(text)) or search(self, text)
    )
    record = run(trials("x", "f", notes=["word " * 200_000]))
    if way == "add":
        evalcard("add", write("in.json", json.dumps(record)))
    else:
        write_run(Run(**record))
    assert len(load_runs()[0].trials[0]["notes"][0]) <= 1000
    assert 1000 < max(searched) < 30_000


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_huge_log_is_refused(evalcard, monkeypatch, pack):
    log = json_lines(*copilot_turn("One")).encode()
    command = ("import", "copilot", write("log.jsonl", pack(log)), "--out", "out.jsonl")
    monkeypatch.setattr(limits, "MOST_LOG_BYTES", len(log))
    assert evalcard(*command).status == 0
    monkeypatch.setattr(limits, "MOST_LOG_BYTES", len(log) - 1)
    assert "log.jsonl: its unpacked size is over the limit" in evalcard(*command).stderr


def test_a_long_file_that_is_no_log_is_not_read_to_its_end(evalcard):
    write("log.jsonl", "plain text\n" * 20_000 + json_lines(*copilot_turn("One")))
    result = evalcard("import", "copilot", "log.jsonl", "--out", "out.jsonl")
    assert (result.status, "not a transcript of a known format" in result.stderr) == (1, True)
