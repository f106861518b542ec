from itertools import permutations

import pytest

from tests.support import at, run, scenarios, tally, trials, write

GRAINS = {
    "trials": run(trials("x", "ppf")),
    "tallies": run(tallies=[tally("x", 3, 3)]),
    "totals": run(totals={"passed": 1, "scored": 1}),
    "history": {"at": at(1), "suite": "demo", "candidate": "a", "status": "fail", "passed": 0, "scored": 9},
}


def shard(number, *groups, **fields):
    return run(*groups, **{"id": "r", "shard": number, "shards": 2} | fields)


@pytest.mark.parametrize(
    ("first", "second", "count"),
    [
        ({}, {}, 1),
        ({}, {"at": "2026-03-01T04:00:00+02:00"}, 1),
        ({"id": "r"}, {"id": "r", "night": 2}, 1),
        ({"id": "r"}, {"id": "q"}, 2),
        ({}, {"night": 2}, 2),
        ({}, {"suite": "other"}, 2),
        ({"id": "r"}, {"id": "r", "candidate": "b"}, 2),
    ],
)
def test_a_run_is_its_suite_its_candidate_and_its_id_or_time(read, first, second, count):
    assert [len(each.trials) for each in read(run(**first), run(**second))] == [1] * count


@pytest.mark.parametrize("pair", list(permutations(GRAINS, 2)), ids="-".join)
def test_the_finer_grain_wins(read, pair):
    [result] = read(*(GRAINS[grain] for grain in pair))
    assert result.grain == min(pair, key=list(GRAINS).index)
    assert not (result.totals and result.totals.recorded)


def test_copies_fill_in_one_another(read):
    [result] = read(run(trials("x", "f", notes=["why"])), run(trials("x", "f", latency_ms=5), commit="abc"))
    assert (result.commit, result.trials[0]["notes"], result.trials[0]["latency_ms"]) == ("abc", ["why"], 5)


@pytest.mark.parametrize("first", [0, 1])
def test_shards_make_one_run_at_their_earliest_time(query, first):
    shards = shard(first, trials("x", "p"), night=2), shard(first + 1, trials("y", "p"), night=1)
    rows = query("select run, run_at, status, scored from runs", *shards)
    assert rows == [{"run": "r", "run_at": at(1), "status": "pass", "scored": 2}]


def test_unnumbered_trials_in_different_shards_are_different_trials(read):
    first, second = shard(1, trials("x", "pp")), shard(2, trials("x", "f"))
    [result] = read(second, first, second, first)
    assert [(t["trial"], t["outcome"]) for t in result.trials] == [(1, "pass"), (2, "pass"), (3, "fail")]


def test_a_repeated_shard_does_not_stand_in_for_a_missing_one(query):
    assert query("select status from runs", shard(1), shard(1)) == [{"status": "partial"}]


def test_totals_of_shards_add_up_but_their_percentiles_do_not(read):
    [result] = read(
        shard(1, totals={"passed": 1, "scored": 1, "trial_pass_rate": 1, "p95_ms": 5}, usage={"cost_usd": 1}),
        shard(
            2, totals={"passed": 1, "scored": 3, "trial_pass_rate": 0.5, "p95_ms": 9}, usage={"cost_usd": 2}
        ),
    )
    totals = result.totals
    assert (totals.passed, totals.scored, totals.trial_pass_rate, totals.p95_ms) == (2, 4, 0.625, None)
    assert result.usage.cost_usd == 3


def test_one_shard_speaks_for_the_run_only_against_it(read):
    [result] = read(shard(1, usage={"cost_usd": 1}), shard(2, complete=False, evidence=False))
    assert (result.usage, result.complete, result.evidence) == (None, False, False)


@pytest.mark.parametrize(
    ("first", "second", "message"),
    [
        (
            run(scenarios("p")),
            run(scenarios("f")),
            "'s1', trial 1, with outcome 'pass' and 'fail'; remove one",
        ),
        (run(scenarios("p", score=1)), run(scenarios("p", score=2)), "score 1.0 and 2.0"),
        (GRAINS["tallies"], run(tallies=[tally("x", 2, 3)]), "passed 3 and 2"),
        (GRAINS["totals"], run(totals={"passed": 0, "scored": 1}), "different totals"),
        (shard(1, scenarios("p", trial=1)), shard(2, scenarios("f", trial=1)), "its own `id`"),
        (shard(1), shard(2, shards=3), "agree on `shards`"),
        (shard(1), shard(2, tallies=[tally("x", 1, 1)]), "all hold trials"),
        (shard(0), shard(2), "numbered both from 0 and from 1"),
    ],
)
def test_a_conflict_names_both_files_and_the_remedy(refusal, first, second, message):
    error = refusal(first, second)
    assert error.startswith("error: data/runs/001.json and data/runs/002.json: ")
    assert message in error


def test_inferred_times_may_not_collide(refusal):
    for name in "ab":
        write(
            f"data/runs/2026-03-01-{name}.json", {"at": "", "n": 1, "cases": [{"name": "x", "missing": name}]}
        )
    error = refusal()
    assert "2026-03-01-a.json and data/runs/2026-03-01-b.json: they hold no time of their own" in error
    assert "a time of day in each name" in error


def test_copies_of_a_run_must_agree_on_cache_writes(evalcard, given):
    given(*(run(trials("x", "p", cache_write_tokens=count)) for count in (1, 2)))
    assert "cache_write_tokens 1 and 2" in evalcard("validate").stderr
