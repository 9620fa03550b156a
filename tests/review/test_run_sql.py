import pytest

import recon
from tests.scenario import reconcile


@pytest.fixture
def run():
    return reconcile("t1 ch_1 01 clearing +2900 revenue -2900", "l1 ch_1 01 charge +2900")


def test_a_statement_runs_once_though_a_later_one_opens_the_rows(run):
    run.sql("CREATE TABLE mine (n INT)")
    lines = run.sql(
        "INSERT INTO mine VALUES ($n); FROM lines WHERE kind = $kind", n=7, kind="charge"
    )
    assert lines["settlement_line_id"].to_list() == ["l1"]
    assert run.sql("FROM mine").rows() == [(7,)]


def test_a_pivot_is_one_query(run):
    assert run.sql("PIVOT (SELECT kind, amount FROM lines) ON kind USING max(amount)").rows() == [
        (2900,)
    ]


def test_a_mistake_is_an_input_error(run):
    for query in ("FROM nowhere", "SELEC 1", "SELECT $missing"):
        with pytest.raises(recon.InputError):
            run.sql(query)
