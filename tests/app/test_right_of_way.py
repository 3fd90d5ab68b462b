import threading

from ravine.app import right_of_way as module
from ravine.app.right_of_way import give_way, right_of_way


def started():
    thread = threading.Thread(target=give_way)
    thread.start()
    return thread


def test_a_thread_pauses_until_the_window_waits_for_it(monkeypatch):
    monkeypatch.setattr(module, "LONGEST_PAUSE", 60)
    with right_of_way():
        thread = started()
        thread.join(0.05)
        assert thread.is_alive()
        with right_of_way(claimed=False):
            thread.join(30)
        assert not thread.is_alive()


def test_a_window_that_never_rests_cannot_stop_a_thread():
    with right_of_way():
        thread = started()
        thread.join(30)
        assert not thread.is_alive()
