import threading

import pytest

from benchloom.core.threads import in_parallel, one_ahead, using_threads


def test_tasks_run_side_by_side_and_come_back_in_order():
    both = threading.Barrier(2, timeout=30)

    def work(number):
        both.wait()
        inner = set(in_parallel(lambda _: threading.get_ident(), range(3)))
        return number, inner == {threading.get_ident()}

    with using_threads(2):
        assert list(in_parallel(work, range(6))) == [(number, True) for number in range(6)]


def test_few_tasks_are_taken_ahead_and_an_error_ends_the_rest():
    tasks = iter(range(100))
    with using_threads(2), pytest.raises(ZeroDivisionError):
        list(in_parallel(lambda number: 1 / number, tasks))
    assert next(tasks) == 3


def test_values_made_ahead_come_in_order_and_so_does_their_error():
    values = one_ahead(1 / number for number in (1, 2, 0, 4))
    assert [next(values), next(values)] == [1, 0.5]
    with pytest.raises(ZeroDivisionError):
        next(values)
    assert list(one_ahead(iter([0, ""]))) == [0, ""]
