"""A made-up team's evaluation: one trial a question, and a judge's scores in a CSV of their own design.

`app.txt` is committed and says what the code does; `provider.txt` says how the model is tonight.
Like pytest and promptfoo, it exits with an error on any miss.
"""

import csv
import os
import sys
from pathlib import Path
from random import Random

TOPICS = ("billing", "delivery", "returns")

app, provider = (Path(name).read_text().split() for name in ("app.txt", "provider.txt"))
if "no-key" in provider:
    sys.exit("The API key is not set.")
questions = [f"{topic}-{number}" for topic in TOPICS for number in range(1, 13)]
folder = Path(os.environ.get("EVALCARD_OUT", "new-results"))
if listing := os.environ.get("EVALCARD_SCENARIOS"):
    questions = Path(listing).read_text().split() * int(os.environ["EVALCARD_TRIALS"])
    Path("rerun-environment.txt").write_text(repr(dict(os.environ)))
luck = Random(f"{provider} {listing is None}")


def score(question):
    is_broken = question in app or question.partition("-")[0] in app
    usual = 0.2 if is_broken or question.endswith("-12") else 0.9
    return round(usual - 0.1 * ("strict-judge" in app) + luck.uniform(-0.06, 0.06), 2)


folder.mkdir(exist_ok=True)
with (folder / "support.csv").open("w", newline="") as file:
    table = csv.writer(file)
    table.writerow(["suite", "question_id", "topic", "model", "faithfulness", "error"])
    for question in questions:
        result = ["", "503 from the provider"] if "down" in provider else [score(question), ""]
        table.writerow(["support", question, question.partition("-")[0], "atlas", *result])
sys.exit(1)
