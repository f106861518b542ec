import json
import logging
import re
import subprocess
import sys
from email import message_from_bytes, policy
from socketserver import StreamRequestHandler, TCPServer
from urllib.parse import urlsplit

import pytest
from apprise import Apprise
from requests.adapters import HTTPAdapter

from evalcard.publish.notify.delivery import as_text
from evalcard.publish.notify.messages import Message
from tests.action.fake_chat import SECRET, Chat, serving
from tests.support import at, run, scenarios, trials, write

GOOD, BROKEN, DOWN = (scenarios(words) for words in ("pppppppp " * 2, "pppppppp ffffffff", "eeee eeee"))
BEGAN, ENDED = "demo, a: Regression: 1 scenario broke", "demo, a: Recovered: 1 scenario broke"
OUTAGE, OVER = "demo, a: Outage: nothing passed or failed", "demo, a: The outage is over"
SITE = 'url = "https://site.test/x"\n'


def nights(*groups, first=1, **fields):
    return [run(group, night=night, **fields) for night, group in enumerate(groups, start=first)]


@pytest.fixture
def chat(monkeypatch):
    """Whatever service a request is meant for, it goes here."""
    send = HTTPAdapter.send

    def divert(adapter, request, **_options):
        request.url = f"http://127.0.0.1:{server.server_port}{urlsplit(request.url).path}"
        return send(adapter, request, timeout=10)

    with serving(Chat()) as server:
        monkeypatch.setattr(HTTPAdapter, "send", divert)
        monkeypatch.setenv("EVALCARD_NOTIFY", server.address)
        yield server


@pytest.fixture
def told(evalcard, given, chat):
    """told(*runs) adds the runs, notifies, and returns the titles that arrived."""

    def call(*runs, config=None):
        given(*runs, config=config)
        result = evalcard("notify")
        assert result.status == 0, result.stderr
        return chat.titles()

    return call


def test_an_incident_is_told_when_it_begins_and_when_it_ends(told):
    assert told(*nights(GOOD, GOOD, GOOD)) == []
    assert told(run(BROKEN, night=4)) == [BEGAN]
    assert told() == []
    assert told(run(BROKEN, night=4.1)) == []
    assert told(*nights(GOOD, GOOD, GOOD, first=5)) == [ENDED]
    assert told() == []


def test_a_message_says_what_since_when_and_with_what_and_links_to_a_page(evalcard, build, chat):
    failing = scenarios("pppppppp ffffffff", notes=["private note"], output="private answer")
    past = nights(GOOD, GOOD, GOOD, params={"prompt": "v1"})
    site = build(*past, run(failing, night=4, params={"prompt": "v2"}), config=SITE)
    printed = evalcard("notify", "--dry-run").stdout
    assert chat.read() == []
    evalcard("notify")
    [message] = chat.read()
    assert printed == f"{message['title']}\n{message['message']}\n\n"
    story, link = message["message"].splitlines()
    assert story == "Broke: s2. Since 4 Mar 2026. Changed with it: prompt v1 → v2. 1 of 2 scenarios passed."
    assert "/incidents/" in link
    assert (site.folder / link.removeprefix("https://site.test/x/")).is_file()


def test_an_outage_is_told_once_even_if_a_few_trials_get_through(told):
    limping = scenarios("peee eeee")
    assert told(*nights(GOOD, GOOD, limping)) == ["demo, a: Outage: most trials errored"]
    assert told(run(DOWN, night=4)) == []
    assert told(run(GOOD, night=5)) == [OVER]


def test_several_runs_at_once_are_all_told_in_order(told):
    told(*nights(GOOD, GOOD, GOOD))
    assert told(*nights(DOWN, BROKEN, BROKEN, first=4)) == [OUTAGE, OVER, BEGAN]


def test_an_incident_and_an_outage_that_end_together_are_both_told(told, build):
    told(*nights(GOOD, GOOD, GOOD, BROKEN))
    titles = told(*nights(DOWN, GOOD, first=5))
    assert titles == [OUTAGE, OVER, ENDED]
    ids = re.findall("<id>(.*?)</id>", build().raw("feed.xml"))
    assert len(ids) == len(set(ids))


def test_history_is_no_news_whenever_it_is_imported(told):
    past = (GOOD, GOOD, GOOD, BROKEN, GOOD, GOOD, GOOD, DOWN, GOOD, GOOD)
    dropped = run(DOWN, candidate="dropped", night=50)
    assert told(*nights(*past, first=100), dropped) == []
    assert told(*nights(*past, first=90), *nights(*past, first=100, suite="other")) == []


def test_each_suite_and_candidate_is_told_whichever_job_ends_last(told):
    for fields in ({}, {"candidate": "b"}, {"suite": "other"}):
        told(*nights(GOOD, GOOD, GOOD, **fields))
    assert told(run(BROKEN, night=4.2)) == [BEGAN]
    assert told(run(BROKEN, night=4.1, candidate="b"), run(DOWN, night=4, suite="other")) == [
        OUTAGE.replace("demo", "other"),
        BEGAN.replace(", a", ", b"),
    ]


@pytest.mark.parametrize(("latest", "expected"), [(BROKEN, []), (scenarios("pppppppp f"), [BEGAN])])
def test_a_run_that_arrives_late_tells_its_incident_only_if_none_was_told(told, latest, expected):
    first = told(*nights(GOOD, GOOD, GOOD), run(latest, night=4.2))
    assert told(run(BROKEN, night=4.1)) == expected
    assert first + expected == [BEGAN]


def test_a_mistyped_year_silences_nothing_once_it_is_corrected(told, project):
    told(*nights(GOOD, GOOD, GOOD), run(GOOD, night=400))
    (project / "data/runs/004.json").unlink()
    assert told(run(BROKEN, night=4)) == [BEGAN]


def test_reruns_that_confirm_the_run_already_told_of_are_news(told):
    steady, one_miss = scenarios("p " * 20), scenarios("f " + "p " * 19)
    assert told(*nights(*[steady] * 28, one_miss)) == []
    assert told(run(trials("s1", "ffff"), night=29.1, confirms=at(29))) == [BEGAN]


def test_a_note_that_comes_and_goes_repeats_nothing(told):
    assert told(*nights(GOOD, GOOD, GOOD, BROKEN)) == [BEGAN]
    note = '[[notes]]\ntext = "Known."\nacknowledge = ["s2"]\nowner = "Example"\nexpires = 2026-04-01'
    assert told(config=note) == told(config="") == []


def team(group, night, names="abcd", **fields):
    return [
        run(group, night=night + place / 100, candidate=name, **fields) for place, name in enumerate(names)
    ]


def test_one_outage_is_one_message_across_candidates_and_suites(told):
    def both(group, night):
        return told(*team(group, night), *team(group, night, suite="other"))

    assert both(GOOD, 1) == []
    assert both(DOWN, 2) == ["demo and other, a, b, c and d: Outage: nothing passed or failed"]
    assert both(DOWN, 3) == []
    assert both(GOOD, 4) == ["demo and other, a, b, c and d: The outage is over"]


def test_jobs_that_each_notify_tell_an_outage_with_the_first_and_its_end_with_the_last(told):
    told(*team(GOOD, 1))
    assert [told(each) for each in team(DOWN, 2)] == [[OUTAGE], [], [], []]
    assert [told(each) for each in team(GOOD, 3)] == [[], [], [], ["demo, a, b, c and d: The outage is over"]]


def test_a_candidate_that_stays_down_silences_nothing_for_long(told, chat, evalcard, given):
    told(*(each for night in range(-5, 2) for each in team(GOOD, night, "ab")))
    told(*team(DOWN, 2, "ab"))
    assert told(run(GOOD, night=3)) == told(run(GOOD, night=4)) == []
    given(run(GOOD, night=5))
    assert "demo, a: The outage is partly over" in (printed := evalcard("notify", "--dry-run").stdout)
    assert "Not back yet: demo / b." in printed
    told()
    assert told(run(DOWN, night=6)) == [OUTAGE]
    assert told(run(GOOD, night=7)) == [OVER]
    assert told(run(GOOD, night=8, candidate="b")) == [OVER.replace(", a", ", b")]


def test_an_outage_ends_when_a_replacement_answers(told):
    assert told(*nights(*[GOOD] * 6, DOWN)) == [OUTAGE]
    assert told(*nights(GOOD, GOOD, first=8, candidate="b")) == [OVER.replace(", a", ", b")]


def test_a_newcomer_that_answers_does_not_end_another_s_outage(told):
    assert told(*nights(*[GOOD] * 6, DOWN)) == [OUTAGE]
    for night in (8, 9, 10):
        assert told(run(GOOD, night=night, candidate="b")) == told(run(DOWN, night=night + 0.01)) == []


def test_one_night_s_breaks_in_a_suite_are_one_message(told, evalcard, given):
    told(*(each for night in (1, 2, 3) for each in team(GOOD, night, "abc")))
    given(*team(BROKEN, 4, "ab"), run(scenarios("ffffffff pppppppp"), night=4, candidate="c"))
    title, *lines = evalcard("notify", "--dry-run").stdout.strip().splitlines()
    assert told() == [title] == ["demo, a, c and b: Regression: 1 scenario broke"]
    assert [line.partition(".")[0] for line in lines] == ["demo, a and b: Broke: s2", "demo, c: Broke: s1"]


def errors(count):
    return scenarios("e " * count + "p " * (20 - count))


def test_an_outage_is_not_over_while_many_trials_error(told, evalcard, given):
    assert told(*nights(errors(0), errors(0), errors(9), errors(20))) == [OUTAGE]
    assert not {OUTAGE, OVER} & {*told(*nights(errors(9), errors(20), errors(9), first=5))}
    given(run(errors(1), night=8))
    said = evalcard("notify", "--dry-run").stdout
    assert f"{OVER}\n19 of 19 scenarios passed. 1 of 20 trials errored.\n" in said


def test_a_suite_that_always_has_errors_hears_of_each_outage(told):
    told(*nights(errors(3), errors(3)))
    assert told(*nights(errors(20), errors(3), errors(20), first=3)) == [OUTAGE, OVER, OUTAGE]


def test_an_outage_that_the_release_told_of_ends_with_one_message(told, project):
    told(*team(DOWN, 1))
    memory = json.loads((project / ".evalcard-notified").read_text())
    write(".evalcard-notified", {"marks": memory["marks"], "waiting": []})
    assert told(*team(GOOD, 2)) == ["demo, a, b, c and d: The outage is over"]


def test_a_flood_becomes_one_message(told):
    breaks = (
        each for number in range(6) for each in nights(GOOD, GOOD, GOOD, BROKEN, suite=f"suite-{number}")
    )
    assert told(*breaks) == ["Incidents and outages: 6 began, 0 ended"]


def test_two_at_once_send_once(given, chat):
    given(*nights(GOOD, GOOD, GOOD, BROKEN))
    both = [subprocess.Popen([sys.executable, "-m", "evalcard", "notify"]) for _ in range(2)]
    assert ([each.wait() for each in both], chat.titles()) == ([0, 0], [BEGAN])


PAGERDUTY = "pagerduty://example@example"


@pytest.fixture
def paged(evalcard, given, chat, monkeypatch):
    """paged(*runs) gives what PagerDuty was asked to do, and to which alert."""
    monkeypatch.setenv("EVALCARD_NOTIFY", PAGERDUTY)

    def call(*runs):
        given(*runs)
        assert evalcard("notify").status == 0
        return [(each["event_action"], each["dedup_key"]) for each in chat.read()]

    return call


def test_a_recovery_resolves_its_own_alert_and_raises_none(paged):
    [(first, incident)] = paged(*nights(GOOD, GOOD, GOOD, BROKEN))
    [(second, outage)] = paged(run(DOWN, night=5))
    assert (first, second, incident != outage) == ("trigger", "trigger", True)
    assert paged(run(BROKEN, night=6)) == [("resolve", outage)]
    assert paged(*nights(GOOD, GOOD, GOOD, first=7)) == [("resolve", incident)]


def test_an_alert_for_two_candidates_stays_open_until_both_recover(paged):
    [(_, alert)] = paged(
        *(each for name in "ab" for each in nights(GOOD, GOOD, GOOD, BROKEN, candidate=name))
    )
    assert paged(*nights(GOOD, GOOD, GOOD, first=5), *nights(*[BROKEN] * 3, first=5, candidate="b")) == []
    assert paged(*nights(GOOD, GOOD, GOOD, first=8, candidate="b")) == [("resolve", alert)]


def test_a_flood_of_trouble_that_is_already_over_pages_nobody(paged):
    paged(run(GOOD))
    assert {action for action, _ in paged(*nights(*[DOWN, GOOD] * 3, first=2))} == {"resolve"}


def test_a_recovery_whose_alert_is_unknown_pages_nobody(paged):
    assert paged(*nights(GOOD, DOWN, GOOD)) == []


def test_a_failed_delivery_is_tried_again_for_that_address_alone(evalcard, given, chat, monkeypatch, caplog):
    caplog.set_level(logging.DEBUG)
    given(*nights(GOOD, GOOD, GOOD, BROKEN))
    monkeypatch.setenv("EVALCARD_NOTIFY", f"{chat.address}, nonsense://{SECRET}")
    mistyped = evalcard("notify")
    assert (mistyped.status, chat.titles()) == (1, [BEGAN])
    assert "Address 2 in EVALCARD_NOTIFY is not one" in mistyped.stderr

    monkeypatch.setenv("EVALCARD_NOTIFY", f"{chat.address}\n{chat.address}")
    chat.is_down = True
    refused = evalcard("notify")
    assert refused.status == 1
    assert "Address 2 in EVALCARD_NOTIFY (JSON) did not take" in refused.stderr

    chat.is_down = False
    given(run(BROKEN, night=5))
    assert (evalcard("notify").status, chat.titles()) == (0, [BEGAN])
    assert (evalcard("notify").status, chat.titles()) == (0, [])
    logged = [record.getMessage() for record in caplog.records if not record.name.startswith("urllib3")]
    assert SECRET not in repr([mistyped, refused, logged])


@pytest.mark.parametrize("address", ["", SECRET, f"json://[{SECRET}", f"https://127.0.0.1/{SECRET}"])
def test_an_address_of_no_use_is_an_error_on_a_quiet_night_too(evalcard, given, chat, monkeypatch, address):
    given(run())
    monkeypatch.setenv("EVALCARD_NOTIFY", address)
    result = evalcard("notify")
    assert result.status == 1
    assert "EVALCARD_NOTIFY" in result.stderr
    assert SECRET not in repr(result)


def test_a_damaged_memory_or_a_missing_extra_says_what_to_do(evalcard, given, chat, monkeypatch):
    given(run())
    monkeypatch.setitem(sys.modules, "apprise", None)
    assert "the extra [notify]" in evalcard("notify").stderr
    write(".evalcard-notified", "<<<<<<< HEAD")
    assert "remove it" in evalcard("notify").stderr


NAMES = ["@channel", "<!here>", "<@123>", "@everyone", "<at>Ann</at>", "[a](https://x.test)", "*b* <i>c</i>"]
SERVICES = {
    "Slack": "slack://T0000/B0000/example",
    "Slack as Markdown": "slack://T0000/B0000/example?format=markdown",
    "Discord": f"discord://{'1' * 18}/{'a' * 64}",
    "Discord as embeds": f"discord://{'1' * 18}/{'a' * 64}?format=markdown",
    "Teams": "workflows://127.0.0.1/example/example",
    "JSON": "json://127.0.0.1/",
}


def awkward(names=NAMES):
    good, bad = ([each for name in names for each in trials(name, letter * 8)] for letter in "pf")
    return nights(good, good, good, bad, candidate="<!channel> @here")


@pytest.mark.parametrize("service", SERVICES)
def test_names_ping_nobody_and_stay_text(evalcard, given, chat, monkeypatch, service):
    given(*awkward(), config=SITE)
    monkeypatch.setenv("EVALCARD_NOTIFY", SERVICES[service])
    assert evalcard("notify").status == 0
    [payload] = chat.read()
    sent = json.dumps(payload, ensure_ascii=False)
    assert "everyone" in sent
    assert "https://site.test/x/suites/demo/incidents/" in sent
    assert not re.search(r"@\w|<[!@]|<at>|mention", sent)
    assert ("[a](https://x.test)" in sent) == ("*b*" in sent) == (service in ("Slack", "JSON"))


@pytest.mark.parametrize(
    ("address", "text_of", "limit"),
    [
        (SERVICES["Discord"], lambda sent: sent["content"], 2000),
        (PAGERDUTY, lambda sent: sent["payload"]["summary"], 1024),
        ("splunk://example@example", lambda sent: sent["state_message"], 400),
    ],
)
def test_many_long_names_fit_and_leave_the_date_and_link(
    evalcard, given, chat, monkeypatch, address, text_of, limit
):
    given(*awkward([f"{number} {'a *long* name ' * 30}" for number in range(30)]), config=SITE)
    monkeypatch.setenv("EVALCARD_NOTIFY", address)
    evalcard("notify")
    [text] = map(text_of, chat.read())
    assert len(text) <= limit
    assert "Since 4 Mar 2026" in text
    assert re.search(r"https://site.test/x/\S+\.html", text)


@pytest.mark.parametrize("site", [None, "https://site.test", f"https://site.test/{'long/' * 60}"])
def test_no_service_is_given_more_than_it_takes(site):
    message = Message(title="*@t" * 300, lines=["*@a " * 900, "b"], page="p.html", is_bad=True)
    for address in ("twilio://AC00:example@15550100000/15550100001", "pover://a@b", *SERVICES.values()):
        service = Apprise.instantiate(address)
        [sent] = service._apply_overflow(*reversed(as_text(message, site, service)))
        assert len(sent["title"]) <= service.title_maxlen
        assert len(sent["body"]) <= service.body_maxlen
        assert ("https:" in sent["body"]) == ("p.html" in sent["body"])


def test_mail_is_plain_text(evalcard, given, monkeypatch):
    letters = []

    class Postbox(StreamRequestHandler):
        def handle(self):
            self.wfile.write(b"220 ready\r\n")
            for line in self.rfile:
                if line.upper().startswith(b"DATA"):
                    self.wfile.write(b"354 go on\r\n")
                    content = b"".join(iter(self.rfile.readline, b".\r\n"))
                    letters.append(message_from_bytes(content, policy=policy.default))
                self.wfile.write(b"250 ok\r\n")

    given(*awkward())
    monkeypatch.setattr("socket.getfqdn", lambda *_: "localhost")
    with serving(TCPServer(("127.0.0.1", 0), Postbox)) as server:
        route = "smtp=127.0.0.1&from=ci@example.com&to=team@example.com"
        monkeypatch.setenv("EVALCARD_NOTIFY", f"mailto://127.0.0.1:{server.server_address[1]}?{route}")
        assert evalcard("notify").status == 0
    [letter] = letters
    assert letter.get_content_type() == "text/plain"
    assert "Regression: 7 scenarios broke" in letter["Subject"]
    assert "*b*" in letter.get_content()
