import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from scipy.stats import binomtest

from harness.reporting.figures.statistics import (
    clustered_interval,
    clustered_rate,
    holm,
    sign_flip_test,
    wilson,
)

CLUSTERS = st.lists(st.lists(st.integers(-1, 1), min_size=1, max_size=6), min_size=2, max_size=8)


def single_tasks(gained, lost, total):
    return [[1]] * gained + [[-1]] * lost + [[0]] * (total - gained - lost)


@pytest.mark.parametrize("trials", [1, 2, 7, 165, 5000])
def test_wilson_matches_scipys(trials):
    for successes in {0, 1, trials // 3, trials - 1, trials}:
        expected = binomtest(successes, trials).proportion_ci(method="wilson")
        assert wilson(successes, trials) == pytest.approx(tuple(expected), abs=1e-12)


def test_a_clustered_rate_counts_a_cluster_that_agrees_as_one_trial():
    assert clustered_rate([[1] * 9, [0] * 9, [1] * 9]) == (pytest.approx(2 / 3), pytest.approx(wilson(2, 3)))
    assert clustered_rate([[1, 1], [1]]) == (1, wilson(2, 2))


def test_wilson_matches_newcombes_example():
    assert wilson(81, 263) == pytest.approx((0.2553, 0.3662), abs=1e-4)


@given(st.integers(0, 300), st.integers(1, 300))
def test_with_one_task_to_a_template_the_test_is_mcnemars(gained, lost):
    expected = stats.binomtest(gained, gained + lost).pvalue
    assert sign_flip_test(single_tasks(gained, lost, 700)) == pytest.approx(expected)


@given(CLUSTERS)
def test_the_test_equals_a_count_of_every_swap(clusters):
    sums = [sum(each) for each in clusters]
    expected = stats.permutation_test([sums], np.sum, permutation_type="samples", n_resamples=np.inf)
    assert sign_flip_test(clusters) == pytest.approx(expected.pvalue)


def test_with_one_task_to_a_template_the_interval_is_agresti_and_mins_with_students_t():
    gained, lost, total = 24.5, 7.5, 167
    error = np.sqrt(gained + lost - (gained - lost) ** 2 / total) / total
    expected = stats.t.interval(0.95, 164, (gained - lost) / total, error)
    assert clustered_interval(single_tasks(24, 7, 165)) == pytest.approx(expected)


@given(CLUSTERS, st.integers(2, 9))
def test_copies_of_a_templates_tasks_add_no_certainty(clusters, copies):
    copied = [each * copies for each in clusters]
    assert clustered_interval(copied) == pytest.approx(clustered_interval(clusters))
    assert sign_flip_test(copied) == pytest.approx(sign_flip_test(clusters))


@given(CLUSTERS)
def test_an_interval_has_width_holds_its_estimate_and_mirrors(clusters):
    low, high = clustered_interval(clusters)
    assert -1 <= low <= np.mean(np.concatenate(clusters)) <= high <= 1
    assert high - low > 0.2
    assert clustered_interval([[-each for each in one] for one in clusters]) == pytest.approx((-high, -low))


def test_one_template_settles_nothing():
    assert clustered_interval([[1] * 50]) is None
    assert sign_flip_test([[1] * 50]) == 1


@pytest.mark.parametrize("sizes", [[1] * 40, [5] * 10, [1, 2, 3, 20] * 6])
def test_intervals_cover_and_false_alarms_are_rare_when_templates_move_together(sizes):
    generator = np.random.default_rng(0)

    def run(chances):
        return [generator.choice([1, -1, 0], size, p=generator.dirichlet(chances)).tolist() for size in sizes]

    intervals = [clustered_interval(run([0.3, 0.1, 0.6])) for _ in range(300)]
    assert np.mean([low <= 0.2 <= high for low, high in intervals]) > 0.92
    assert np.mean([sign_flip_test(run([0.3, 0.3, 0.4])) < 0.05 for _ in range(300)]) < 0.07


def test_holm():
    assert holm([0.01, 0.04, 0.03, 0.005, 0.9]) == pytest.approx([0.04, 0.09, 0.09, 0.025, 0.9])
    assert holm([0.6, 0.7]) == [1, 1]
    assert holm([]) == []
