"""The list of steps says what the SQL does, and the table of buckets is the only one."""

import json
import re

import duckdb
import pytest

from recon.matching.steps import STEPS
from recon.matching.work import sql
from recon.model.buckets import BUCKETS, Bucket
from tests.scenario import END, new_book, reconcile

SALES = "t1 a 01 clearing +900 revenue -900\nt2 b 01 clearing +501 revenue -501"
LINES = "l1 a 01 charge +900\nl2 b 01 charge +500"
TABLES = ("legs", "movements", "gateway_lines", "items", "pairs", "verdicts", "outcomes", "cases")
BUILT_IN = {"query_table", "range", "unnest"}


def reads_of(text):
    """The tables and table macros that a query names, by DuckDB's own parser."""
    query = re.sub(r"CREATE MACRO .*? AS TABLE", "", text, count=1, flags=re.DOTALL)
    tree = json.loads(duckdb.execute("SELECT json_serialize_sql(?)", [query]).fetchone()[0])
    assert len(tree["statements"]) == 1, tree
    named, own = set(), set()

    def walk(node):
        if isinstance(node, dict):
            if node.get("type") == "BASE_TABLE":
                named.add(node["table_name"])
            if node.get("type") == "TABLE_FUNCTION":
                call = node["function"]
                named.add(call["function_name"])
                named.update(re.findall(r'"column_names": \["(\w+)"\]', json.dumps(call)))
            own.update(cte["key"] for cte in node.get("cte_map", {}).get("map", ()))
            node = list(node.values())
        for child in node if isinstance(node, list) else ():
            walk(child)

    walk(tree)
    parameters = re.search(r"CREATE MACRO \w+\((.*?)\)", text)
    return named - own - BUILT_IN - set(parameters[1].split(", ") if parameters else ())


@pytest.mark.parametrize("step", STEPS.values(), ids=STEPS)
def test_a_step_reads_what_it_declares_and_only_what_comes_before_it(step):
    text = sql.text(step.path)
    assert re.findall(r"CREATE \w+ (\w+)", text) == [step.name] * (step.kind == "macro")
    assert reads_of(text) == set(step.reads.split())
    later = list(STEPS)[list(STEPS).index(step.name) :]
    assert not {*step.reads.split(), step.only_with, step.otherwise}.intersection(later)


def test_every_file_is_a_step():
    files = {f"{path.parent.name}/{path.stem}" for path in sql.folder.glob("*/*.sql")}
    assert {f for f in files if not f.startswith("story/")} == {s.path for s in STEPS.values()}


def test_a_small_book_fills_the_documented_tables(monkeypatch):
    monkeypatch.setattr("recon.matching.stored.FEWEST_ROWS", 10_000)
    run = reconcile(SALES, LINES)
    counts = {name: len(run.sql(f"FROM {name}")) for name in TABLES}
    assert counts == dict(zip(TABLES, (4, 2, 2, 4, 1, 4, 4, 1), strict=True))


def with_rule(monkeypatch):
    """A trial rule: a difference of one minor unit is a bucket of its own."""
    rule, text = "WHEN all_converted THEN 'fx_difference'", sql.text
    added = f"{rule} WHEN abs(difference) = 1 THEN 'penny'"
    monkeypatch.setattr(sql, "text", lambda name: text(name).replace(rule, added))


def test_a_bucket_that_the_table_lacks_fails_the_proof(monkeypatch):
    with_rule(monkeypatch)
    with pytest.raises(RuntimeError, match="the bucket penny is unknown"):
        reconcile(SALES, LINES)


def test_a_new_bucket_is_one_row_and_one_rule(monkeypatch, tmp_path):
    with_rule(monkeypatch)
    row = Bucket("break", matches_with="items", explanation="{ref} is {gap} off.", remedy="Look.")
    monkeypatch.setitem(BUCKETS, "penny", row)
    book = new_book(tmp_path, "", SALES, LINES + "\nl3 c 01 charge +1")
    for every_row in (False, True):
        found = book.reconcile(END, every_row=every_row).breaks.filter(bucket="penny")
        assert found.select("explanation", "remedy").rows() == [("b is 0.01 USD off.", "Look.")]
    desk = book.review("tester", END)
    desk.match(desk.run.breaks["break_id"].to_list(), "The last cent came apart")
    assert not book.reconcile(END).needs_attention


@pytest.mark.parametrize("name", BUCKETS)
def test_a_case_has_its_words(name):
    bucket = BUCKETS[name]
    assert bucket.state == "final" or (bucket.explanation and bucket.remedy)
    assert bucket.state != "break" or bucket.meaning
    worded = sql.text("results/worded")
    for wording in filter(None, (bucket.explanation, bucket.remedy)):
        sentences = {"otherwise": wording} if isinstance(wording, str) else wording
        assert list(sentences)[-1] == "otherwise"
        for value in re.findall(r"{(\w+)}", " ".join(sentences.values())):
            assert f"'{value}':" in worded
