"""Runs as the last release stored them, followed by nights that today's readers add."""

import json

import pytest

from evalcard.formats.names import brief, digest
from evalcard.ingest.undated import source_digest
from evalcard.model.redaction import Redactor
from evalcard.support.slugs import slug
from tests.formats import test_identity as inspect_ai
from tests.formats import test_junit as junit
from tests.formats import test_promptfoo as promptfoo
from tests.formats.test_faults import LIMITED
from tests.formats.test_inspect import MODEL
from tests.support import at, json_lines, run, trials, write

SIZE = 24
JUDGE = {"id": "acme:j", "config": {"temperature": 0}}


def passes(number, is_broken):
    return number % 4 != 0 and not (is_broken and number < 16)


def stored(night, rows, name, **fields):
    """In the file in which `add` put it."""
    return write(
        f"data/runs/{fields['suite'].lower()}/{at(night).replace(':', '-')}.{name}.json",
        run(rows, night=night, **fields),
    )


class Promptfoo:
    """The prompt is edited on night 3, and again where it breaks."""

    def text(self, night, is_broken=False):
        return f"{'Be rude' if is_broken else 'Ask' if night < 3 else 'Ask nicely'} {{{{q}}}}"

    def name(self, night):
        return f"acme:a / main: p.txt: {self.text(night)}"

    def log(self, night, is_broken=False):
        rows = [
            promptfoo.row(
                f"q{n}", testIdx=n, success=passes(n, is_broken), prompt={"config": {"provider": JUDGE}}
            )
            for n in range(SIZE)
        ]
        text = self.text(night, is_broken)
        default = {"options": {"provider": JUDGE}}
        content = promptfoo.evaluation(
            (f"main: p.txt: {text}", text), night=night, rows=rows, defaultTest=default
        )
        return write(f"logs/{night}.json", content)

    def store(self, night):
        variables = digest({"q": "Peru"})
        rows = [trials(f"q{n} #{variables}", "fp"[passes(n, False)], score=1)[0] for n in range(SIZE)]
        params = {
            "provider": f"#{digest(json.dumps(JUDGE, sort_keys=True))}",
            "prompt": f"#{digest(self.text(night))}",
            "judge": "acme:j",
        }
        stored(night, rows, "old", suite="geography", **self.line(night), model="acme:a", params=params)

    def line(self, night):
        return {"candidate": self.name(night), "id": f"eval-{night}"}


class Junit:
    def name(self, night, number):
        return f"t[{number}-Case at 0x7f{night:04}{number:04}]"

    def log(self, night, is_broken=False):
        own = junit.properties(("category", "billing"))
        cases = (
            junit.case(self.name(night, n), own + "<failure/>" * (not passes(n, is_broken)))
            for n in range(SIZE)
        )
        settings = junit.properties(("top_k", "5"), ("prompt", "v1"))
        return write(f"logs/{night}.xml", junit.suite(settings, *cases, name="geography", day=f"{night:02}"))

    def store(self, night):
        rows = [trials(f"c::{self.name(night, n)}", "fp"[passes(n, False)])[0] for n in range(SIZE)]
        stored(night, rows, "default", suite="geography", **self.line(night), params={"prompt": "v1"})

    def line(self, _night):
        return {"candidate": "default"}


class Inspect:
    """Every night has another order."""

    def order(self, night):
        return [(number + 5 * night) % SIZE for number in range(SIZE)]

    def log(self, night, is_broken=False):
        questions = [f"q{n}{'!' * (not passes(n, is_broken))}" for n in self.order(night)]
        return inspect_ai.log(night, questions, shuffled=True, folder="logs")

    def store(self, night):
        rows = [
            trials(str(place), "fp"[passes(n, False)], score=passes(n, False), input=f"q{n}")[0]
            for place, n in enumerate(self.order(night), start=1)
        ]
        prompt = f"#{digest(json.dumps([{'template': 'p'}]))}"
        params = {"solver": "plain", "prompt": prompt, "scorer": "match"}
        line = self.line(night)
        name = f"{slug(MODEL)}.{slug(line['id'])}"
        stored(night, rows, name, suite="geography", **line, model=MODEL, params=params)

    def line(self, night):
        return {"candidate": MODEL, "id": f"202603{night:02}T020000-Tplain"}


@pytest.fixture(params=[Promptfoo, Junit, Inspect])
def harness(request, project):
    return request.param()


def add(evalcard, *paths):
    result = evalcard("add", *paths, "--suite", "geography")
    assert result.status == 0, result.stderr


def upgraded(evalcard, harness, *, is_broken):
    for night in range(1, 9):
        harness.store(night)
    add(evalcard, harness.log(9, is_broken), harness.log(10, is_broken))


def test_the_history_is_continuous(evalcard, query, harness):
    upgraded(evalcard, harness, is_broken=False)
    assert query("select count(distinct candidate) c, count(distinct scenario) s from trials") == [
        {"c": 1, "s": SIZE}
    ]
    assert (query("from findings"), query("select state from health")) == ([], [{"state": "healthy"}])
    changed = (
        f"select name from params where run_at > '{at(3)[:10]}' "
        "group by 1 having count(distinct value) > 1 or count(*) <> 8"
    )
    assert query(changed) == []


def test_a_break_across_the_upgrade_is_found(evalcard, query, harness):
    upgraded(evalcard, harness, is_broken=True)
    assert query("select state from health") == [{"state": "regressed"}]


@pytest.mark.parametrize(("is_broken", "status"), [(False, 0), (True, 2)])
def test_the_first_pull_request_is_held_against_the_stored_runs(evalcard, harness, is_broken, status):
    for night in range(1, 9):
        harness.store(night)
    config = '[[sources]]\nglob = "logs"\nsuite = "geography"'
    write("evalcard.toml", config)
    result = evalcard("gate", harness.log(9, is_broken), "--against", "data/runs", "--no-regression")
    assert result.status == status, result.stdout


def test_a_log_counts_once_beside_what_it_was_stored_as_and_when_it_is_added_again(
    evalcard, query, harness, project
):
    harness.store(1)
    path, count = harness.log(1), "select count(*) n from trials"
    assert query(
        count, config='data = ["data", "logs"]\n[[sources]]\nglob = "logs"\nsuite = "geography"'
    ) == [{"n": SIZE}]
    add(evalcard, path)
    assert query(count, config="") == [{"n": SIZE}]
    assert len(list(project.glob("data/runs/*/*.json"))) == 1


def test_logs_and_an_old_history_build_without_pruning(evalcard, site, harness):
    lines = []
    for night in range(1, 5):
        harness.log(night)
        own = harness.line(night)
        totals = {"suite": "geography", "status": "pass", "passed": 18, "scored": SIZE}
        lines.append(
            totals | {"at": at(night), "candidate": own["candidate"], "run": own.get("id", at(night))}
        )
    write("site/history.jsonl", json_lines(*lines))
    write("evalcard.toml", 'data = ["logs"]\n[[sources]]\nglob = "logs"\nsuite = "geography"')
    for _ in ("the history", "and its copy among the inputs"):
        result = evalcard("build")
        assert result.status == 0, result.stderr
        assert len(site.raw("history.jsonl").splitlines()) == 4
        write("logs/archive.jsonl", json_lines(*lines))


def test_a_stored_outage_stays_as_it_is_when_its_log_is_added_again(evalcard, query):
    stored(1, trials("c::t", "f", notes=[LIMITED]), "default", suite="geography", candidate="default")
    add(evalcard, write("r.xml", junit.suite(junit.case(body=f'<failure message="{LIMITED}"/>'))))
    assert query("select outcome from trials") == [{"outcome": "fail"}]


def test_cases_that_differed_only_in_an_address_are_not_stored_twice(evalcard, query):
    names = ["t[Case at 0x7fbb0000]", "t[Case at 0x7faa0000]"]
    stored(
        1, [trials(f"c::{name}", "p")[0] for name in names], "default", suite="geography", candidate="default"
    )
    add(evalcard, write("r.xml", junit.suite(*map(junit.case, names))))
    assert query("select count(*) n from trials") == [{"n": 2}]


def test_the_prompts_of_one_file_find_their_places(evalcard, query):
    for text in ("Z", "A"):
        params = {"prompt": f"#{digest(text)}"}
        stored(
            1,
            trials("q", "p"),
            text,
            suite="geography",
            candidate=f"acme:a / p.txt: {text}",
            id="eval-1",
            params=params,
        )
    add(evalcard, write("2.json", promptfoo.evaluation(("p.txt: Z", "Z"), ("p.txt: B", "B"), night=2)))
    found = query(
        "select candidate, count(distinct value) n from params group by 1 having count(*) = 2 order by 1"
    )
    assert found == [{"candidate": "acme:a / p.txt", "n": 1}, {"candidate": "acme:a / p.txt (2)", "n": 2}]


def test_a_label_that_only_looks_like_a_quoted_prompt_stays(query):
    own = run(candidate="acme:a / a.md: concise", params={"prompt": f"#{digest('Ask')}"})
    assert query("select candidate from runs", own) == [{"candidate": "acme:a / a.md: concise"}]


def test_a_judge_that_really_changed_across_the_upgrade_shows(evalcard, query):
    harness = Promptfoo()
    harness.store(3)
    path = harness.log(4)
    add(evalcard, write(path, path.read_text().replace('"temperature": 0', '"temperature": 1')))
    assert query("select name from params group by 1 having count(distinct value) > 1") == [{"name": "judge"}]


def test_stored_solvers_are_apart_only_where_they_ran_side_by_side(query):
    nights = [(1, "plain"), (2, "notes"), (3, "notes"), (3.01, "tools")]
    runs = (
        run(
            night=night,
            candidate=MODEL,
            model=MODEL,
            id=f"20260301T020000-T{place}",
            params={"solver": solver},
        )
        for place, (night, solver) in enumerate(nights)
    )
    found = query("select candidate from runs order by run_at", *runs)
    assert [row["candidate"] for row in found] == [MODEL] * 3 + [f"{MODEL} (tools)"]


def test_undated_lines_that_were_stored_under_a_former_name_are_not_added_again(evalcard, query):
    path = write("rows.jsonl", json_lines(promptfoo.row(prompt={"label": "p.txt: Ask"})))
    rows = trials(f"capital #{digest({'q': 'Peru'})}", "p", score=1)
    stored(
        1, rows, "old", suite="geography", candidate="acme:a / p.txt: Ask", stamped_from=source_digest([path])
    )
    add(evalcard, path)
    assert query("select candidate from runs") == [{"candidate": "acme:a / p.txt"}]


@pytest.mark.parametrize("text", ["Ask {{q}}", "Say hello", "Be brief and kind. " * 9 + "{{q}}\n"])
def test_a_prompt_with_no_label_keeps_its_history(read, text):
    former = f"acme:a / {brief(text.strip(), Redactor())}"
    stored(
        1, trials("q", "p"), "old", suite="Geography", candidate=former, params={"prompt": f"#{digest(text)}"}
    )
    write("data/runs/new.json", promptfoo.evaluation((text, text), night=2))
    assert [each.candidate for each in read()] == [f"acme:a / prompt #{digest(text.strip())}"] * 2


@pytest.mark.parametrize(
    ("provider", "prompt"), [("echo", "Write to ada@example.org: {{word}}"), ("Acme / mini", "Say {{word}}")]
)
def test_a_stored_prompt_with_no_label_gets_todays_name(read, provider, prompt):
    [kept] = read(run(candidate=f"{provider} / {prompt}", params={"prompt": f"#{digest(prompt)}"}))
    assert kept.candidate == f"{provider} / prompt #{digest(prompt)}"


def test_a_param_that_became_a_digest_has_not_changed(query):
    teams = ["search", f"#{digest('search')}", f"#{digest('billing')}"]
    runs = (run(night=night, params={"team": team}) for night, team in enumerate(teams, start=1))
    assert [len(row["changed"]) for row in query("select changed from runs", *runs)] == [0, 0, 1]
