import pytest

from tests.support import at, run, trials, write

MINUTE = 1 / 1440


def later(minutes, *groups, **fields):
    return run(*groups, night=1 + minutes * MINUTE, **fields)


def test_parts_make_one_run_under_the_identity_of_the_first(read):
    first = run(trials("x", "f"), id="one", usage={"cost_usd": 1}, params={"judge": "j", "set": "a"})
    second = later(59, trials("y", "p"), id="two", usage={"cost_usd": 2}, params={"set": "b"}, complete=False)
    [joined] = read(second, first)
    assert (joined.id, len(joined.trials), joined.usage.cost_usd, joined.complete) == ("one", 2, 3, False)
    assert joined.params == {"judge": "j", "set": "a and b"}


@pytest.mark.parametrize(
    "second",
    [
        later(61, trials("y", "p")),
        later(1, trials("y", "p"), trials("x", "p")),
        later(1, trials("y", "p"), candidate="b"),
        later(1, trials("y", "p"), suite="other"),
        later(1, trials("y", "p"), confirms=at(1)),
        later(1, trials("y", "p"), evidence=False),
        later(1, trials("y", "p"), id="void"),
        later(1, trials=[]),
        later(1, totals={"passed": 1, "scored": 1}),
    ],
)
def test_what_is_not_a_part(read, second):
    assert len(read(run(trials("x", "p")), second, config='[[notes]]\nvoid = "void"\ntext = "t"')) == 2


@pytest.mark.parametrize(
    "names", [("2026-03-01T10-00", "2026-03-01T10-02"), ("2026-03-01/a", "2026-03-01/b")]
)
@pytest.mark.parametrize("calls", [[], [[0, 1]], [[0], [1]], [[1], [0], [0, 1], [1]]])
def test_the_gate_judges_every_part_however_they_were_added(evalcard, query, names, calls):
    folder = "raw" if calls else "data/runs"
    rows = ("bill,false", "find,true")
    files = [
        write(f"{folder}/{name}.csv", f"case,passed\n{row}\n") for name, row in zip(names, rows, strict=True)
    ]
    for call in calls:
        assert evalcard("add", *(str(files[number]) for number in call)).status == 0
    assert query("select passed, scored from runs") == [{"passed": 1, "scored": 2}]
    assert evalcard("gate").status == 2


@pytest.mark.parametrize("is_added", [False, True])
def test_a_rerun_at_the_time_of_its_run_stays_apart(read, evalcard, is_added):
    for name, content in enumerate((run(trials("x", "f")), run(trials("x", "p"), confirms=at(1)))):
        path = write(f"{'raw' if is_added else 'data/runs'}/{name}.json", content)
        assert not is_added or evalcard("add", path).status == 0
    found = {bool(each.confirms): [trial["outcome"] for trial in each.trials] for each in read()}
    assert found == {False: ["fail"], True: ["pass"]}
