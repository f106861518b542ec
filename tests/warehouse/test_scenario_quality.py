from tests.support import run, trials


def history(candidate="a", suite="demo", **records):
    """For each scenario, a letter a night; a dot where it did not run."""
    return [
        run(
            *(trials(name, own[night].strip("."), cost_usd=1) for name, own in records.items()),
            night=night + 1,
            candidate=candidate,
            suite=suite,
        )
        for night in range(len(next(iter(records.values()))))
    ]


def verdicts(rows, *runs):
    return dict(rows("select scenario, verdict from scenario_quality", *runs))


def test_one_candidate(rows):
    cases = {
        "never": ("ffffffffff", "never_passes"),
        "always": ("ppppeppppp", "always_passes"),
        "coin": ("pfppffpfpp", "flaky"),
        "broke": ("pfffffffff", "useful"),
        "mended": ("pppfffpppp", "useful"),
        "new": ("....ffffff", "too_new"),
        "errors": ("eeeeeeeeff", "too_new"),
        "repeated": (["ppf"] * 10, "flaky"),
    }
    runs = history(**{name: record for name, (record, _) in cases.items()})
    assert verdicts(rows, *runs) == {name: verdict for name, (_, verdict) in cases.items()}


def test_a_new_judge_makes_nothing_flaky(rows):
    runs = [run for each in "abc" for run in history(each, harder="ppppffff", easier="ffffpppp")]
    assert set(verdicts(rows, *runs).values()) == {"useful"}


def test_inverted_needs_a_candidate_that_is_clearly_better_and_did_not_just_break(rows):
    def pair(suite, lead, strong):
        passes, fails = "p" * 8, "f" * 8
        return [
            *history("weak", suite, odd=passes, **{f"s{n}": fails for n in range(lead)}),
            *history("strong", suite, odd=strong, **{f"s{n}": passes for n in range(lead)}),
        ]

    runs = [*pair("clear", 6, "f" * 8), *pair("close", 2, "f" * 8), *pair("broke", 6, "pppfffff")]
    found = rows("select suite, verdict from scenario_quality where scenario = 'odd'", *runs)
    assert dict(found) == {"clear": "inverted", "close": "useful", "broke": "useful"}


def test_a_redefined_scenario_starts_afresh_and_a_probe_is_no_record(rows):
    runs = [
        run(trials("x", "f", version=f"v{night // 9}"), trials("y", "f"), night=night)
        for night in range(1, 11)
    ]
    probe = run(trials("y", "p"), night=11, evidence=False)
    assert verdicts(rows, *runs, probe) == {"x": "too_new", "y": "never_passes"}


def test_the_spend_includes_the_judge(rows):
    night = run(trials("x", "p", cost_usd=1, judge_cost_usd=2), trials("y", "p", cost_usd=1))
    assert rows("select cost_usd, cost_share from scenario_quality", night) == [(3, 0.75), (1, 0.25)]
