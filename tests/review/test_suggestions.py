import pytest

import recon
from recon.model.errors import InputError
from tests.review.desks import ids, open_desk
from tests.scenario import END, bank, breaks, bridge, gateway, ledger, new_book


def entry(number, reference, amount, day="01", memo=""):
    return f"t{number} {reference} {day} clearing {amount:+} revenue {-amount:+} {memo}"


def proposals(desk):
    """Each suggestion as its references and its standing."""
    return {
        tuple(row["references"]): "confident" if row["confident"] else row["ties"]
        for row in desk.suggestions().to_dicts()
    }


# Each case has an amount of its own, so one book holds them all.
CASES = {
    "a zero missing": ("INV-00005", "INV-0005", "confident"),
    "case and punctuation": ("ord_ab-77x", "ORDAB77X", "confident"),
    "two characters swapped": ("ch_3Nx8aB2eZvKY", "ch_3Nx8a2BeZvKY", "confident"),
    "cut short": ("ch_9f8e7d6c5b4a3921", "ch_9f8e7d6c5b", "confident"),
    "a prefix added": ("771234", "shop/771234", "confident"),
    "no reference": (None, "ch_lonely", "confident"),
    "other payees": ("Acme", "Zenith", 0),
    "the same digits among other letters": ("a12b3", "x1y23", 0),
    "a short number inside a longer one": ("14", "1814", 0),
}


@pytest.fixture(scope="module")
def desk(tmp_path_factory):
    cases = list(enumerate(CASES.values(), 1))
    entries = "\n".join(entry(n, ours or "-", 1000 + n) for n, (ours, _, _) in cases)
    lines = "\n".join(f"l{n} {theirs} 02 charge {1000 + n}" for n, (_, theirs, _) in cases)
    return open_desk(new_book(tmp_path_factory.mktemp("book"), "", entries, lines))


@pytest.mark.parametrize("case", CASES)
def test_damaged_references(desk, case):
    ours, theirs, standing = CASES[case]
    assert proposals(desk)[ours, theirs] == standing


def test_a_suggestion_gives_its_reasons_and_matches_nothing(desk):
    [row] = desk.suggestions(ids(desk, "INV-0005")[0]).to_dicts()
    assert row["reasons"] == [
        "INV-00005 and INV-0005 differ only in case, punctuation or leading zeros.",
        "Both are 10.01 USD.",
        "They lie 1 day apart.",
    ]
    assert len(breaks(desk.run)) == 2 * len(CASES)


def test_equal_candidates_are_a_tie_and_each_row_is_used_once(tmp_path):
    entries = f"{entry(1, '-', 2000)}\n{entry(2, 'weekly', 10000)}"
    lines = "l1 - 01 charge 2000\nl2 - 02 charge 2000\nl3 - 08 charge 10000"
    desk = open_desk(new_book(tmp_path, "", entries, lines))
    tied = desk.suggestions()

    assert tied.select("confident", "ties", "amount").rows() == [(False, 1, 2000)] * 2
    with pytest.raises(InputError, match="claim the same item"):
        desk.accept_suggestion(tied["suggestion_id"])
    taken = desk.accept_suggestion(tied["suggestion_id"][0])
    assert desk.suggestions().is_empty()
    assert bridge(desk.run)["missing_in_ledger"] == -12000

    again = open_desk(recon.open(tmp_path))
    assert again.suggestions().is_empty()
    again.undo(taken)
    assert len(again.suggestions()) == 2


def test_whole_tokens_in_the_text_beat_shared_chunks(tmp_path):
    book = new_book(tmp_path)
    entries = ledger("\n".join([entry(1, "a", 500), entry(2, "b", 500), entry(3, "14", 70)]))
    names = {"a": "45 2019 00014", "b": "45 2019 00022"}
    book.ingest_ledger(entries.with_columns(entries["external_ref"].replace(names)), through=END)
    lines = gateway("l1 x 02 charge 500\nl2 y 02 charge 70")
    texts = lines["external_ref"].replace(
        {"x": "Paid 45 2019 00014, thanks", "y": "payment (1814)"}
    )
    book.ingest_settlements(lines.with_columns(description=texts), through=END)
    assert proposals(open_desk(book)) == {("45 2019 00014", "x"): "confident", ("14", "y"): 0}


@pytest.mark.parametrize("series", ["INV-", "EU2A-W7-"])
def test_the_next_number_at_a_common_price_is_not_confident(tmp_path, series):
    entries = "\n".join(entry(n, f"{series}{1000 + n}", 999) for n in range(20) if n != 8)
    lines = "\n".join(f"l{n} {series}{1000 + n} 01 charge 999" for n in range(20) if n != 7)
    assert proposals(open_desk(new_book(tmp_path, "", entries, lines))) == {
        (f"{series}1007", f"{series}1008"): 0
    }


def test_a_common_word_in_the_text_is_not_confident(tmp_path):
    entries = f"{entry(1, 'Stripe', 999)}\n{entry(2, 'ch_2', 999)}"
    lines = "l1 ch_1 02 charge 999 other=via/stripe\nl2 ch_2 01 charge 999"
    assert proposals(open_desk(new_book(tmp_path, "", entries, lines))) == {("Stripe", "ch_1"): 0}


def test_a_placeholder_is_no_reference(tmp_path):
    book = new_book(tmp_path, "", entry(1, "N/A", 999), "l1 ch_1 02 charge 999")
    assert proposals(open_desk(book)) == {(None, "ch_1"): "confident"}


def test_one_to_many_by_name_and_by_sum(tmp_path):
    entries = f"{entry(1, 'ORD-551', 1000)}\n{entry(2, '-', 7700, '10')}"
    lines = """
        l1 ORD-551-a 01 charge 400
        l2 ORD-551-b 02 charge 600
        l3 p 10 charge 7000
        l4 q 11 charge 700
        l5 r 11 charge 13
    """
    desk = open_desk(new_book(tmp_path, "", entries, lines))
    found = desk.suggestions()
    assert found.select("kind", "confident", "amount").rows() == [
        ("one_to_many", True, 1000),
        ("one_to_many", False, 7700),
    ]
    desk.accept_suggestion(found["suggestion_id"])
    assert breaks(desk.run) == [("missing_in_ledger", "r", -13)]


@pytest.mark.parametrize(
    ("statement", "expected"),
    [
        ("08 +50000 ACME po_1111 po_2222", [("joined_deposit", True, 0)]),
        ("08 +50000 transfer", [("joined_deposit", False, 0)]),
        ("08 +50000 ACME po_2222", [("joined_deposit", False, 0)]),
        ("08 +49850 ACME po_1111 po_2222", [("joined_deposit", False, 150)]),
        (
            "04 +19850 transfer\n08 +29700 ACME po_2222",
            [("short_deposit", False, 300), ("short_deposit", False, 150)],
        ),
    ],
)
def test_joined_and_short_deposits(tmp_path, statement, expected):
    entries = """
        t1 a 01 clearing +50000 revenue -50000
        t2 po_1111 03 bank +20000 clearing -20000
        t3 po_2222 07 bank +30000 clearing -30000
    """
    lines = "l1 a 01 charge 50000\nl2 po_1111 03 payout -20000\nl3 po_2222 07 payout -30000"
    book = new_book(tmp_path, "", entries, lines)
    book.ingest_bank(bank(f"01 -90000 rent\n{statement}"), through=END)
    desk = open_desk(book)
    found = desk.suggestions()

    assert found.select("kind", "confident", "difference").rows() == expected
    desk.accept_suggestion(found["suggestion_id"], "The bank's advice", remainder="write_off")
    leg = desk.run.summary()["bridge"][0]["bank"]
    assert breaks(desk.run) == []
    assert leg["paid_out"] - leg["received"] == sum(difference for *_, difference in expected)
