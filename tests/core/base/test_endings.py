import math

import numpy as np
import pytest

from ravine.core.base.endings import Cause, Ending, describe, has_diverged, within_limit


@pytest.mark.parametrize(
    ("value", "fine"),
    [(0.0, True), (-1e12, True), (1.1e12, False), (-math.inf, False), (math.nan, False)],
)
def test_floats_and_arrays_diverge_at_the_same_limit(value, fine):
    assert within_limit(value) is fine
    assert within_limit(np.array([1.0, value])).tolist() == [True, fine]
    assert has_diverged(np.array([1.0, value, -1.0])) is not fine


def test_an_ending_is_put_into_words():
    assert str(Ending(Cause.DIVERGED, 12)) == "diverged at step 12"
    assert str(Ending(Cause.HALTED, 3, "no {step}")) == "no {step} at step 3"
    assert str(Ending(Cause.LOST)) == "lost"
    assert describe(None, "finished") == "finished"
    assert all(Ending(cause).brief and str(Ending(cause)) for cause in Cause)


def test_an_optimizers_own_message_does_not_decide_whether_it_diverged():
    assert not Ending(Cause.HALTED, 3, "diverged").diverged
