import threading

from ros.harness import PATIENCE, eventually

from find3d_ros.errors import ModelError
from find3d_ros.ros.worker import Worker


def test_a_query_overtakes_the_indexing_backlog():
    events, gate = [], threading.Event()

    def index_step():
        events.append("index")
        return gate.wait(PATIENCE) and len(events) < 4

    worker = Worker(index_step, max_queue=1)
    worker.allow_indexing(True)
    eventually(lambda: events)
    worker.submit(lambda job: events.append("query"))
    gate.set()
    eventually(lambda: len(events) == 4)
    assert worker.stop(PATIENCE)
    assert events == ["index", "query", "index", "index"]


def test_failed_indexing_waits_for_a_job_to_succeed():
    attempts = []

    def index_step():
        attempts.append(1)
        if len(attempts) == 1:
            raise ModelError("No network.")
        return False

    worker = Worker(index_step, max_queue=1)
    worker.allow_indexing(True)
    eventually(lambda: worker.index_error == "No network.")
    worker.submit(lambda job: None)
    eventually(lambda: len(attempts) == 2)
    assert worker.stop(PATIENCE)
    assert not worker.index_error
