"""The metrics and the paired test are held to the libraries that define them."""

import ir_measures
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import permutation_test

from dejaqa.recall.metrics import changes, measure

IDS = st.sampled_from("abcdefghijkl")


@given(
    st.dictionaries(IDS, st.integers(-1, 4), min_size=1),
    st.lists(IDS, min_size=1, max_size=15),
    st.integers(1, 10),
)
def test_the_metrics_are_those_of_trec_eval(grades, ids, k):
    names = {f"recall@{k}": f"R@{k}", "mrr": "RR", f"ndcg@{k}": f"nDCG@{k}", "map": "AP"}
    wanted = {name: ir_measures.parse_measure(own) for name, own in names.items()}
    run = {"q": {id_: float(-at) for at, id_ in enumerate(ids)}}
    found = ir_measures.pytrec_eval.calc_aggregate(wanted.values(), {"q": grades}, run)
    assert measure([(grades, ids)], k) == [pytest.approx({n: found[m] for n, m in wanted.items()})]


@pytest.mark.parametrize("size", [2, 7, 13, 14, 60])
def test_the_paired_test_gives_scipys_value(size):
    gains = [round((-1, 1 / 3, -0.25, 0.5, -1 / 7)[at % 5], 9) for at in range(size)]
    (change,) = changes([{"m": 0.0}] * size, [{"m": gain} for gain in gains])
    test = permutation_test(
        (gains,),
        lambda sample, axis: sample.mean(axis=axis),
        permutation_type="samples",
        alternative="less",
        batch=1000,
        random_state=0,
    )
    assert change.p == pytest.approx(test.pvalue, abs=1e-12)
