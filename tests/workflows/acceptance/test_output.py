import base64
import json
from urllib.parse import quote

import pytest

from evalcard.model.redaction import Redactor
from evalcard.workflows.acceptance.output import Scrubber, excerpt
from tests.support import fake_key
from tests.workflows.acceptance.support import check


@pytest.mark.parametrize(
    "value", ["7421", "plain words here", 'a"b\\c/d é', "first line\nsecond line", ".*(+"]
)
@pytest.mark.parametrize("form", [str, quote, lambda v: json.dumps(v)[1:-1]])
def test_a_required_value_is_redacted_whatever_its_shape(tmp_path, value, form):
    clean = Scrubber([value], tmp_path, Redactor()).text(f"<{form(value)}>")
    assert clean.replace("[redacted]", "").replace("\n", "") == "<>"


def test_values_that_overlap_are_coloured_or_are_encoded_are_redacted(tmp_path):
    scrubber = Scrubber(["north-wind", "wind-and-rain"], tmp_path, Redactor())
    text = f"north-wind-and-rain north\x1b[0m-wind {base64.b64encode(b'north-wind').decode().rstrip('=')}"
    assert scrubber.text(text) == "[redacted] [redacted] [redacted]"


def test_a_short_value_does_not_break_up_a_key_or_a_path(tmp_path):
    assert (
        Scrubber(["A1b2", "test"], tmp_path, Redactor()).text(f"{fake_key()} {tmp_path}/a")
        == "[redacted] ./a"
    )


@pytest.mark.parametrize("switch", ["1", "0", "on", "yes", "true", "False", " 1\n"])
def test_a_switch_is_not_a_secret(tmp_path, switch):
    text = "1 failed, 10 passed on line 21: expected true, got False; MQ says yes"
    assert Scrubber([switch], tmp_path, Redactor()).text(text) == text


def test_home_and_checkout_paths_are_replaced(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / "repo/.git").mkdir(parents=True)
    text = f"{tmp_path}/.cache {tmp_path}/repo/src {tmp_path}/repo/evals/a.py"
    assert Scrubber([], tmp_path / "repo/evals", Redactor()).text(text) == "~/.cache ../src ./a.py"


def test_the_end_of_both_streams_is_kept_within_the_limit():
    text = excerpt("o" * 900 + "1 failed", "e" * 900 + "Traceback", 200)
    assert len(text) == 200
    assert "1 failed\n[stderr]" in text
    assert text.endswith("Traceback")


def test_values_are_redacted_before_the_cut_even_from_another_scenario(accept, recorded, monkeypatch):
    monkeypatch.setenv("DEMO_KEY", "zq" * 2000)
    prints = check("a", "import os; print(os.environ['DEMO_KEY'], os.getcwd()); raise SystemExit(1)")
    result = accept(prints, check("b", requires="DEMO_KEY"), config='publish = "text"')
    assert recorded()["a"]["output"] == "[redacted] ."
    assert "  | [redacted] ." in result.stdout


def test_secrets_in_the_command_are_redacted(accept, recorded, monkeypatch):
    monkeypatch.setenv("DEMO_KEY", "it's secret")
    accept(check("a", f"raise SystemExit(1) # it's secret {fake_key()}", requires="DEMO_KEY"))
    assert recorded()["a"]["notes"][-1].endswith("'raise SystemExit(1) # [redacted] [redacted]'")


@pytest.mark.parametrize(
    ("argument", "shown"), [("print('a')", """ "print('a')" """), ("'$A'", """ ''"'"'$A'"'"'' """)]
)
def test_a_command_is_quoted_readably_and_safely(accept, recorded, argument, shown):
    accept({"id": "a", "command": ["./absent", argument]})
    assert recorded()["a"]["input"] == f"./absent {shown.strip()}"


@pytest.mark.parametrize(
    ("user", "clean"),
    [("me:", "bWU6[redacted]=="), ("ada:", "YWRhOm5v[redacted]bmQ="), ("u:", "dTpu[redacted]")],
)
def test_a_value_inside_longer_base64_is_redacted(tmp_path, user, clean):
    encoded = base64.b64encode(f"{user}northern-wind".encode()).decode()
    assert Scrubber(["northern-wind"], tmp_path, Redactor()).text(encoded) == clean


def test_a_matrix_is_fit_for_review_once_every_command_has_run(accept, evalcard):
    accept(check("a"), check("b", "raise SystemExit(1)"))
    assert evalcard("validate", "--evidence").status == 0
    accept(check("a"), check("b", requires="DEMO_UNSET"))
    assert evalcard("validate", "--evidence").stdout.endswith("\n  not covered: b\n")
