import json

import pytest
from click.testing import CliRunner

from recon.cli import main
from recon.model.errors import InputError
from tests.review.desks import open_desk
from tests.scenario import breaks, new_book


def test_breaks_that_share_a_cause_are_named_and_handled_as_one(tmp_path):
    entries, lines = [], ["stray stray 03 charge 5"]
    for n in range(1, 5):
        price = 1000 * n
        lines.append(f"a{n} a{n} 14T02:{n * 15 - 5} charge {price}")
        for name, ours, theirs in [
            ("yen", f"{n}00 revenue -{n}00 JPY", f"{n}0000 JPY"),
            ("net", f"{price - n} revenue -{price - n}", f"{price} fee={n}"),
            ("tip", f"{price + 7} revenue -{price + 7}", price),
            ("vat", f"{1200 * n} revenue -{1200 * n}", price),
        ]:
            entries.append(f"{name}{n} {name}{n} 0{n} clearing {ours}")
            lines.append(f"{name}{n} {name}{n} 0{n} charge {theirs}")
    desk = open_desk(new_book(tmp_path, "", "\n".join(entries), "\n".join(lines)))
    found = desk.patterns()

    assert sorted(found["title"]) == [
        "4 breaks: all JPY amounts are 100 times the ledger's",
        "4 breaks: every difference equals the fee",
        "4 breaks: the ledger is 0.07 USD higher each time",
        "4 breaks: the ledger is 20.0% higher each time",
        "4 charges missing from the ledger, all on 14 September between 02:10 and 02:55",
    ]
    for pattern_id in found["pattern_id"]:
        desk.accept(desk.pattern_breaks(pattern_id), "One cause")
    assert desk.patterns().is_empty()
    assert breaks(desk.run) == [("missing_in_ledger", "stray", -5)]


SCHEDULE = """
[[gateways.default.fee_schedule]]
percent = 2.9
fixed = 30
currency = "USD"
[[gateways.default.fee_schedule]]
percent = 2.5
fixed = 30
currency = "USD"
effective_from = 2026-09-01
[[gateways.default.fee_schedule]]
percent = 1
[[gateways.default.fee_schedule]]
kind = "dispute"
currency = "USD"
fixed = 1500
effective_to = 2026-09-10
"""
LINES = """
    agreed    a 08-31 charge 10000 fee=320
    half_up   b 08-31 charge 500 fee=45
    over      c 08-31 charge 500 fee=46
    old_rate  d 01 charge 10000 fee=320
    cheap     e 02 charge 10000 fee=100
    general   f 02 charge 10000 EUR fee=150
    dispute   g 10 dispute -10000 fee=2000
    expired   h 11 dispute -10000 fee=2000
    apart     i 12 charge 10000
    its_fee   i 12 fee -281
"""


def test_the_fee_audit_lists_and_totals_what_was_overcharged(tmp_path):
    book = new_book(tmp_path, SCHEDULE, "t1 a 01 clearing +1 revenue -1", LINES)
    audit = open_desk(book).fee_audit()

    assert dict(audit.lines.select("settlement_line_id", "excess").rows()) == {
        "over": 1, "old_rate": 40, "general": 50, "dispute": 500, "apart": 1,
    }  # fmt: skip
    assert audit.months.select("month", "currency", "lines", "excess").rows() == [
        ("2026-08", "USD", 1, 1),
        ("2026-09", "EUR", 1, 50),
        ("2026-09", "USD", 3, 541),
    ]
    out = tmp_path / "over.csv"
    done = CliRunner().invoke(main, ["fees", "--book", str(tmp_path), "--json", "--out", str(out)])
    assert done.exit_code == 0
    assert json.loads(done.stdout)["months"] == audit.months.to_dicts()
    assert len(out.read_text().splitlines()) == 6


def test_a_fee_that_was_not_booked_is_a_break_and_no_overcharge(tmp_path):
    entries = "t1 a 08-03 clearing +10000 revenue -10000\nt2 po 08-05 bank +9680 clearing -9680"
    lines = "l1 a 08-03 charge 10000 fee=320 payout=po\nl2 po 08-05 payout -9680 payout=po"
    desk = open_desk(new_book(tmp_path, SCHEDULE, entries, lines))
    assert breaks(desk.run) == [("fee_mismatch", "po", -320)]
    assert desk.fee_audit().lines.is_empty()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ("[[gateways.a.fee_schedule]]\npercent = 290", "from 0 to 100"),
        ("[[gateways.a.fee_schedule]]\nfixed = 30", "needs a currency"),
        ("[[gateways.a.fee_schedule]]\nfixed = 0.3\ncurrency = 'USD'", "Expected `int`"),
        ("[review]\napproval_above = { usd = 5 }", "upper-case"),
    ],
)
def test_bad_settings_are_named(tmp_path, settings, message):
    with pytest.raises(InputError, match=message):
        new_book(tmp_path, settings)
