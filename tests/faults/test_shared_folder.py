from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest

from evalcard.ingest.collect import Inputs
from evalcard.model.config import Config
from evalcard.publish.site.build import build_site
from evalcard.publish.site.history_file import LostRunsError
from tests.faults.disk import contents
from tests.support import run, write_runs

fcntl = pytest.importorskip("fcntl")


@pytest.mark.parametrize("order", [("fewer", "more"), ("more", "fewer")], ids="-then-".join)
def test_overlapping_builds_lose_no_run(project, monkeypatch, order):
    write_runs(project / "fewer", run())
    write_runs(project / "more", run(), run(night=2))
    first, second = (Inputs(config=Config(), paths=[project / name], out=project / "site") for name in order)
    arrived, flock, later = Event(), fcntl.flock, []

    def announced(lock, operation):
        try:
            flock(lock, operation)
        except BlockingIOError:
            arrived.set()
            raise

    def start_second(pages, _description):
        """Called while the first build is writing, which it resumes once the second is kept waiting."""
        monkeypatch.setattr(fcntl, "flock", announced)
        later.append(pool.submit(build_site, second))
        later[0].add_done_callback(lambda _: arrived.set())
        arrived.wait()
        assert not later[0].done()
        return pages

    with ThreadPoolExecutor() as pool:
        build_site(first, track=start_second)
    monkeypatch.setattr(fcntl, "flock", flock)
    if order[1] == "fewer":
        assert isinstance(later[0].exception(), LostRunsError)
    else:
        assert later[0].result().history.added == 1
    build_site(Inputs(config=Config(), paths=[project / "more"], out=project / "alone"))
    assert contents(project / "site") == contents(project / "alone")
