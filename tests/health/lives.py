"""Random lives of a team that runs one suite nightly. Each method of `Life` is one thing that happens to such a team."""

import json
import random
from dataclasses import dataclass, replace
from itertools import count

from tests.support import at, run


@dataclass
class Question:
    chance: float
    score: float
    topic: str


class Life:
    def __init__(self, suite, seed, *, is_noisy=False):
        """Unless it `is_noisy`, every scenario always passes or always fails, so that a test can expect exact states."""
        self.suite, self.rng, self.is_noisy = suite, random.Random(f"{seed} {suite}"), is_noisy
        self.runs, self.notes, self.broken = [], [], []
        self.night, self.candidate, self.metrics, self.score_drop = 0, "model-0", [], 0
        self.params = {"prompt": "v0", "judge": "j0"}
        self.trials = self.rng.choice([1, 1, 3])
        self._serial = count(1)
        self.f1, self.records_f1 = 0.85, True
        chances = [1] * 16 + [0, *([0.99, 0.8, 0.5] if is_noisy else [1] * 3)]
        self.questions = {
            f"q{n:02}": self._question(chances[n % 20], n) for n in range(self.rng.choice([20, 40]))
        }

    def _question(self, chance, number):
        return Question(chance, self.rng.uniform(0.6, 0.9), f"t{number % 4}")

    def _steady(self, how_many):
        names = [name for name, each in self.questions.items() if each.chance == 1]
        return self.rng.sample(names, min(how_many, len(names)))

    def _run(self, names=None, *, night=None, errors=0, **fields):
        def trial(name):
            question = self.questions[name]
            if self.rng.random() < errors:
                return {"scenario": name, "outcome": "error"}
            noise = self.rng.gauss(0, 0.05) if self.is_noisy else 0
            return {
                "scenario": name,
                "outcome": "pass" if self.rng.random() < question.chance else "fail",
                "score": round(question.score - self.score_drop + noise, 4),
                "metrics": {metric: round(question.score + noise / 2, 3) for metric in self.metrics},
                "labels": {"topic": question.topic},
            }

        trials = [trial(name) for name in names or self.questions for _ in range(self.trials)]
        header = {"suite": self.suite, "candidate": self.candidate, "params": dict(self.params)}
        # Its noise has a stream of its own, so that it changes nothing else in a life.
        noise = random.Random(f"{self.suite} {len(self.runs)}").gauss(0, 0.01) if self.is_noisy else 0
        header["metrics"] = {"f1": round(self.f1 + noise, 4)} if self.records_f1 else {}
        self.runs.append(run(trials, night=night or self.night, **header | fields))

    def nights(self, how_many=1):
        for _ in range(how_many):
            self.night += 1
            self._run()
        return self

    def live(self, events, how_many):
        """Let so many of these events happen, in a random order, with a few ordinary nights after each."""
        for event in self.rng.choices(events, k=how_many):
            event(self)
            self.nights(self.rng.randint(1, 3))
        return self

    # Trouble, and its ends.

    def breaks(self):
        self._change("prompt")
        for name in self._steady(self.rng.choice([1, 3, 6])):
            self.broken.append(self.questions[name])
            self.questions[name].chance = 0

    def score_falls(self):
        self._change("judge")
        self.score_drop += 0.15

    def f1_falls(self):
        self._change("prompt")
        self.f1 -= 0.15

    def stops_recording_f1(self):
        self.records_f1 = False

    def fixes(self):
        self._change("prompt")
        for question in self.broken:
            question.chance = 1
        self.broken, self.score_drop, self.f1, self.records_f1 = [], 0, 0.85, True

    def accepts(self):
        self.notes.append({"suite": self.suite, "accept": self.runs[-1]["at"]})

    def acknowledges(self):
        self.notes.append(
            {"suite": self.suite, "acknowledge": ["*"], "owner": "Ada", "expires": at(self.night + 5)}
        )

    # Maintenance.

    def _change(self, param):
        self.params[param] = f"{param[0]}{next(self._serial)}"

    def edits_the_prompt(self):
        self._change("prompt")

    def _rename(self, names):
        for name in names:
            self.questions[f"{name}r{next(self._serial)}"] = self.questions.pop(name)
        return names

    def rewords(self):
        self._rename(self._steady(self.rng.choice([1, 2, 5])))

    def rewords_badly(self):
        for name in (names := self._steady(5)):
            self.questions[name] = replace(self.questions[name], chance=0)
        self._rename(names)

    def renames_the_broken(self):
        self._rename(
            [name for name, each in self.questions.items() if any(each is one for one in self.broken)]
        )

    def deletes_the_broken(self):
        self.questions = {
            name: each for name, each in self.questions.items() if not any(each is one for one in self.broken)
        }

    def adds_questions(self):
        for chance in (1, 1, 1, 1, 0):
            number = next(self._serial)
            self.questions[f"new{number}"] = self._question(chance, number)

    def rewords_and_adds(self):
        self.rewords()
        self.adds_questions()

    def adds_a_metric(self):
        self.metrics.append(f"m{next(self._serial)}")

    def lowers_the_score_a_hair(self):
        self.score_drop += 0.001

    def swaps_the_model(self):
        self.candidate = f"model-{next(self._serial)}"
        self.nights(2)

    def swaps_for_a_worse_model(self):
        self.candidate = f"model-{next(self._serial)}"
        for name in self._steady(6):
            self.questions[name].chance = 0

    # Odd runs.

    def tries_another_model(self):
        self._run(night=self.night + 0.4, candidate=f"trial-{next(self._serial)}")

    def runs_a_subset(self):
        self.night += 1
        self._run(self._steady(4))

    def debugs_one(self):
        self._run(self._steady(1), night=self.night + 0.3)

    def retries_the_failures(self):
        failed = sorted({each["scenario"] for each in self.runs[-1]["trials"] if each["outcome"] == "fail"})
        for attempt in (1, 2, 3) if failed else ():
            self._run(failed, night=self.night + attempt / 50)

    def tries_extra_questions(self):
        """For one night. They may be the ones that were tried before."""
        kept, self.questions = (
            self.questions,
            self.questions | {f"extra{n}": self._question(1, n) for n in range(3)},
        )
        self.nights()
        self.questions = kept

    def has_an_outage(self):
        self.night += 1
        self._run(errors=self.rng.choice([0.4, 1]))

    def is_cut_short(self):
        self.night += 1
        self._run(list(self.questions)[:5], complete=False)

    def pauses(self):
        self.night += self.rng.choice([4, 40])
        self.nights()

    def reports_late(self):
        """Two nights' files arrive in the wrong order."""
        self.nights(2)
        self.runs[-2:] = reversed(self.runs[-2:])

    def misdates_a_run(self):
        self._run(night=self.night + 90.5 + next(self._serial))


MAINTENANCE = [
    Life.edits_the_prompt,
    Life.rewords,
    Life.adds_questions,
    Life.rewords_and_adds,
    Life.adds_a_metric,
    Life.lowers_the_score_a_hair,
    Life.swaps_the_model,
]
ODD_RUNS = [
    Life.tries_another_model,
    Life.runs_a_subset,
    Life.debugs_one,
    Life.retries_the_failures,
    Life.has_an_outage,
    Life.is_cut_short,
    Life.pauses,
    Life.reports_late,
]
HARMLESS = [*MAINTENANCE, *ODD_RUNS]
HIDING = [*HARMLESS, Life.renames_the_broken, Life.deletes_the_broken, Life.stops_recording_f1]
TROUBLE = [Life.breaks, Life.score_falls, Life.f1_falls, Life.rewords_badly, Life.swaps_for_a_worse_model]
ANYTHING = [
    *HIDING,
    Life.tries_extra_questions,
    *TROUBLE * 2,
    *[Life.fixes] * 3,
    Life.accepts,
    Life.acknowledges,
]


def config_of(*lives):
    lines = ["fail_under = 0", 'metrics.f1.better = "higher"']
    for note in (note for life in lives for note in life.notes):
        lines += [
            "[[notes]]",
            'text = "Known."',
            *(f"{key} = {json.dumps(value)}" for key, value in note.items()),
        ]
    return "\n".join(lines)
