import multiprocessing
import os
import subprocess
import sys
import threading
import time
from contextlib import chdir
from pathlib import Path

import pytest
from chunks import die, die_once, process_id

from lingual_al.errors import UserError
from lingual_al.jobs import Cancelled, Runner


def test_the_window_uses_workers_but_python_and_quick_commands_do_not():
    assert os.getpid() not in set(Runner("always").map(process_id, range(6)))
    assert {*Runner().map(process_id, range(6)), *Runner("when slow").map(process_id, range(6))} == {os.getpid()}


def test_results_keep_their_order_and_cancel_stops_between_chunks():
    progress = []
    runner = Runner("always", lambda *step: progress.append(step))
    results = runner.map(abs, range(0, -100, -1), "Counting")
    assert [next(results) for _ in range(10)] == list(range(10))
    runner.cancel()
    with pytest.raises(Cancelled):
        next(results)
    assert progress == [("Counting", done, 100) for done in range(10)]


def test_a_dead_worker_is_replaced_and_its_chunk_done_again(tmp_path):
    assert list(Runner("always").map(die_once, [tmp_path / "flag"] * 5)) == ["alive"] * 5


def test_a_chunk_that_always_kills_its_worker_gives_a_clear_error():
    with pytest.raises(UserError, match="worker process keeps stopping"):
        Runner("always").call(die)
    assert Runner("always").call(abs, -1) == 1


def test_workers_exit_with_their_parent():
    code = (
        "import os; from lingual_al.jobs import Runner; print(Runner('always').call(abs, -3), flush=True); os._exit(0)"
    )
    # The workers hold the pipe too, so it ends only once they have gone.
    done = subprocess.run([sys.executable, "-c", code], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, timeout=60)
    assert done.stdout.strip() == b"3"


def test_own_workers_end_with_their_block_and_a_cancel_does_not_wait_for_a_chunk():
    runner = Runner("always")
    with pytest.raises(Cancelled), runner.own_workers(1):
        worker = runner.call(process_id, 0)
        threading.Timer(0.1, runner.cancel).start()
        runner.call(time.sleep, 3600)
    assert worker not in [os.getpid(), *(child.pid for child in multiprocessing.active_children())]


def test_workers_follow_the_working_folder_and_do_not_hold_on_to_it(tmp_path):
    for name in ("first", "second"):
        (folder := tmp_path / name).mkdir()
        with chdir(folder):
            assert Runner("always").call(Path.cwd) == folder
        folder.rmdir()
