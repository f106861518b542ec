"""How many secrets redaction misses, how much harmless text it changes, and how fast it reads.

Run it from the repository's root: python -m benchmarks.redaction_rates
"""

import platform
import sysconfig
import time
from pathlib import Path

from benchmarks import later_corpus
from evalcard.model.redaction import MARK, Redactor
from tests.model import secret_corpus as corpus


def standard_library() -> list[str]:
    """Real code that the rules were not written against. Its tests hold keys, so they are left out."""
    root = Path(sysconfig.get_paths()["stdlib"])
    paths = (path for path in root.rglob("*.py") if not {"site-packages", "test"} & set(path.parts))
    return [path.read_text(encoding="utf-8", errors="replace") for path in paths]


def main() -> None:
    redact = Redactor().text
    secrets = list(corpus.secrets(rounds=50, seed=1))
    missed = sum(corpus.leaks(secret, redact(place.format(secret))) for place, secret in secrets)
    print(f"Made-up secrets missed: {missed} of {len(secrets):,}")
    changed = sum(redact(text) != text for text in corpus.HARMLESS)
    print(f"Made-up harmless texts changed: {changed} of {len(corpus.HARMLESS)}")
    for kind in ("SECRETS", "PERSONAL", "HARMLESS"):
        cases = list(later_corpus.cases(getattr(later_corpus, kind), rounds=20))
        wrong = {
            line
            for line, text, part in cases
            if (corpus.leaks(part, redact(text)) if part else redact(text) != text)
        }
        print(f"Later corpus, {kind.lower()}: {len(wrong)} of {len(cases) // 20} lines wrong")
    sources = standard_library()
    start = time.process_time()
    marks = sum(redact(source).count(MARK) for source in sources)
    speed = sum(map(len, sources)) / 1e6 / (time.process_time() - start)
    lines = sum(source.count("\n") for source in sources)
    print(
        f"Python {platform.python_version()}'s library: {marks} redacted in {lines:,} lines, {speed:.0f} MB/s"
    )


if __name__ == "__main__":
    main()
