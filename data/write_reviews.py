"""Write the example's made-up reviews. No person graded these answers: a rule and a die stand in for one."""

import csv
from pathlib import Path

from generate import ATLAS_2, PROMPT_EDITED, assistant_runs, dice

SIZE = 80
STRICTER_BAR = 0.86
"""The stand-in asks more of an answer than the suite's rule does."""
SLIPS = 0.02


def main() -> None:
    answers = [
        (run["at"][:10], trial)
        for run in assistant_runs()
        if run["candidate"] == ATLAS_2.name and run["at"] >= str(PROMPT_EDITED)
        for trial in run["trials"]
    ]
    rng, path = dice("reviews"), Path(__file__).parent / "reviews" / "made-up.csv"
    path.parent.mkdir(exist_ok=True)
    with path.open("w", encoding="utf-8", newline="") as file:
        sheet = csv.writer(file, lineterminator="\n")
        sheet.writerow(["candidate", "run", "scenario", "outcome", "comment"])
        for day, trial in sorted(answers, key=lambda _: rng.random())[:SIZE]:
            passes = (trial["metrics"]["faithfulness"] >= STRICTER_BAR) != (rng.random() < SLIPS)
            outcome = "pass" if passes else "fail"
            sheet.writerow(
                [ATLAS_2.name, day, trial["scenario"], outcome, "made up by data/write_reviews.py"]
            )


if __name__ == "__main__":
    main()
