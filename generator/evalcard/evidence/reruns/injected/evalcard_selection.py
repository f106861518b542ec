"""A pytest plugin that skips every test but the chosen, and marks each in the report.

Skipped tests stay in the report, since a scenario's name can depend on its neighbours'.
"""

from __future__ import annotations

import hashlib
import os
import re
from collections import Counter
from pathlib import Path

import pytest

_chosen = set(Path(os.environ["EVALCARD_CHOSEN"]).read_text().split())
_seen: Counter[str] = Counter()


def pytest_itemcollected(item: pytest.Item) -> None:
    # The address of an object in a test's id differs from one process to the next.
    test = re.sub(r"0x[0-9a-fA-F]{6,}", "", item.nodeid)
    _seen[test] += 1
    key = "test-" + hashlib.sha256(f"{test} {_seen[test]}".encode()).hexdigest()[:16]
    if not _chosen:
        item.user_properties.append(("labels.evalcard_key", key))
    if key not in _chosen:
        item.add_marker(pytest.mark.skip(reason="not chosen for this rerun"))
