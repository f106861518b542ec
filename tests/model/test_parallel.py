import os
import subprocess
import sys
import time
from threading import Event

import pytest

from evalcard import load_runs
from evalcard.support import parallel
from evalcard.support.errors import EvalcardError
from evalcard.support.parallel import FEWEST_ITEMS, allowing_second_core, on_two_cores
from tests.support import BuiltSite, fake_key, run, scenarios, trials, write

pytestmark = pytest.mark.skipif(
    sys.platform != "linux" or len(os.sched_getaffinity(0)) < 2, reason="forking needs Linux and two cores"
)


@pytest.fixture(autouse=True)
def may_fork(monkeypatch):
    """An earlier test may have drawn a chart."""
    monkeypatch.setattr(parallel, "_IS_STOPPED", Event())


def shared(work):
    with allowing_second_core():
        return list(on_two_cores(lambda n: time.sleep(0.002) or work(n), range(FEWEST_ITEMS)))


def test_results_keep_their_order_and_come_from_two_processes():
    numbers, workers = zip(*shared(lambda n: (n, os.getpid())), strict=True)
    assert (numbers, len(set(workers))) == (tuple(range(FEWEST_ITEMS)), 2)


def test_a_failure_in_the_worker_is_raised_here():
    parent = os.getpid()
    with pytest.raises(ZeroDivisionError):
        shared(lambda _: 1 / (os.getpid() == parent))


@pytest.mark.filterwarnings("ignore::pytest.PytestUnhandledThreadExceptionWarning")
def test_a_killed_worker_is_an_error():
    parent = os.getpid()
    with pytest.raises(EvalcardError, match="a worker process was killed"):
        shared(lambda _: os.getpid() == parent or os._exit(9))


def test_the_library_never_forks_even_after_a_command(evalcard, given, monkeypatch):
    given(*(run(scenarios("pp pf"), night=night) for night in (1, 2, 3)))
    evalcard("gate")
    monkeypatch.setattr(parallel, "FEWEST_ITEMS", 2)
    monkeypatch.delattr(os, "fork")
    assert len(load_runs()) == 3


def test_two_cores_build_the_same_site_and_say_the_same(given, project):
    secret = trials("leaky", "f", notes=[fake_key()])
    given(
        *(run(scenarios("pp pf ff"), secret, night=night, odd=1) for night in range(1, 7)),
        config='must_pass = "s3"',
    )
    write(project / "data/runs/cut.json", "{")
    built = []
    for out, fewest in (("one", 1000), ("two", 2)):
        start = f"from evalcard.cli.main import *; from evalcard.support import parallel; parallel.FEWEST_ITEMS = {fewest}"
        command = [sys.executable, "-c", f"{start}; main()", "build", "--keep-going", "--out", out]
        said = subprocess.run(command, capture_output=True, check=True).stderr
        built.append((said, BuiltSite(project / out).files()))
    assert built[0] == built[1]
    assert b"cut.json" in built[0][0]
