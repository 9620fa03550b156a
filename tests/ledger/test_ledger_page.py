import re
from pathlib import Path


def test_the_examples_of_the_ledger_page_run(tmp_path, monkeypatch):
    page = (Path(__file__).parents[2] / "docs/python.md").read_text().split("## Posting")[1]
    monkeypatch.chdir(tmp_path)
    names = {}
    exec("\n".join(re.findall(r"```python\n(.*?)```", page, re.S)), names)
    assert names["book"].at_gateways().rows() == [("default", "USD", 0, 0)]
