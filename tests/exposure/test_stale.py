"""Nothing is written on a state other than the one that the operator saw."""

import socket
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

from recon.exposure import Decision, open_desk
from recon.model.errors import RefusedError
from recon.views.exposure import report
from tests.exposure.fleet import PAYER, hex32, keep_only_30_september
from tests.exposure.servers import NodeError, rpc_server

WHO = {"operator": "ops", "reason": "nightly review"}
SECOND_PAYER = "0x" + "a2" * 20


def test_a_review_reads_the_settings_with_the_evidence(demo):
    desk = open_desk(demo)
    paid = [f.exposure for f in desk.review().findings if f.verdict == "settled"]
    keep_only_30_september(demo)
    verdicts = [f.verdict for f in desk.review().findings if f.exposure in paid]
    assert verdicts == ["unknown", "unknown", "settled"]


@pytest.mark.parametrize("change", ["payer", "transfer", "coverage", "harmless payer"])
def test_a_change_since_the_verdict_refuses_the_whole_plan(fleet, change):
    fleet.expose("bystander", 5, at=fleet.old + 2000)
    fleet.expose("r")
    fleet.export(("t", 100, fleet.old, SECOND_PAYER))
    desk = fleet.desk()
    plan = desk.plan(desk.review().proven, **WHO)
    assert len(plan.decisions) == 2
    if change == "payer":
        fleet.use_export(payers=[PAYER, SECOND_PAYER])
    elif change == "transfer":
        fleet.export(("t", 100, fleet.old))
    elif change == "coverage":
        fleet.use_export(covers=(fleet.old + 1000, fleet.now - 5))
    else:
        fleet.use_export(payers=[PAYER, "0x" + "a3" * 20])
    told = "have changed" if change == "harmless payer" else "on r was not_settled and is now"
    with pytest.raises(RefusedError, match=told):
        desk.resolve(plan)
    assert (fleet.exposed(), desk.history()) == ({"r", "bystander"}, [])


def test_a_verdict_falls_with_the_other_payments_id_that_it_rested_on(fleet):
    fleet.expose("a")
    fleet.expose("b")
    fleet.export(("t", 100, fleet.old))
    desk = fleet.desk()
    desk.enter_settlement_id(desk.review().finding("a"), hex32("tx t"), operator="ops")
    review = desk.review()
    plan = desk.plan([Decision(review.finding("b"), "released")], **WHO)
    fleet.desk().enter_settlement_id(review.finding("a"), None, operator="audit")
    with pytest.raises(RefusedError, match="on b was not_settled and is now ambiguous"):
        desk.resolve(plan)
    review = desk.review()
    assert [(e.operator, e.settlement_id) for e in review.settlement_ids] == [
        ("ops", hex32("tx t")),
        ("audit", None),
    ]
    assert all(text in report.details(desk, review, 9).markup for text in ("audit", "Withdrawn"))


def test_an_id_is_not_entered_over_an_unseen_one_or_on_a_resolved_payment(fleet):
    ref = fleet.expose("r")
    desk = fleet.desk()
    seen = desk.review().finding("r")
    desk.enter_settlement_id(seen, hex32("first"), operator="ops")
    for text in (hex32("second"), None):
        with pytest.raises(RefusedError, match="ops has changed"):
            desk.enter_settlement_id(seen, text, operator="audit")
    fleet.live.resolve_exposed(ref, "committed", 0)
    with pytest.raises(RefusedError, match="no longer exposed"):
        desk.enter_settlement_id(seen, hex32("second"), operator="ops")
    assert len(desk.review().settlement_ids) == 1


def test_an_id_waits_for_a_resolution_under_way(fleet, monkeypatch):
    monkeypatch.setattr("recon.exposure.journal.WAIT_SECONDS", 0)
    fleet.expose("r")
    with rpc_server(lambda *_: None) as url:
        fleet.configure(f'rpc_url = "{url}"')
        desk, refusals = fleet.desk(), []
        seen = desk.review().finding("r")

        def meanwhile(_):
            with pytest.raises(RefusedError, match="Another resolution") as raised:
                fleet.desk().enter_settlement_id(seen, hex32("news"), operator="audit")
            refusals.append(raised)

        desk.resolve(desk.plan([Decision(seen, "committed")], **WHO, override=True), meanwhile)
    assert refusals


def test_settings_saved_during_a_review_refuse_it(fleet):
    fleet.expose("r")
    with rpc_server(lambda *_: None) as url:
        fleet.configure(f'rpc_url = "{url}"')
        with pytest.raises(RefusedError, match="changed while"):
            fleet.desk().review(lambda _: fleet.export())


def test_two_desks_on_the_demo_share_one_store(demo):
    desks = open_desk(demo), open_desk(demo)
    paid = next(f for f in desks[0].review().findings if f.verdict == "settled")
    plans = [
        desk.plan([Decision(paid, outcome)], **WHO, override=True)
        for desk, outcome in zip(desks, ("committed", "released"), strict=True)
    ]
    results = [desk.resolve(plan)[0] for desk, plan in zip(desks, plans, strict=True)]
    assert [(result.status, result.direction) for result in results] == [
        ("applied", "committed"),
        ("already_handled", "committed"),
    ]
    assert paid.exposure not in desks[1].listing().exposures


def test_a_demo_desk_stops_when_the_book_turns_to_a_real_store(demo):
    desk = open_desk(demo)
    plan = desk.plan(desk.review().proven, **WHO)
    (demo / "recon.toml").write_text("")
    with pytest.raises(RefusedError, match="demo_store has changed"):
        desk.resolve(plan)


def timed_review(fleet, url, seconds):
    fleet.expose("r")
    fleet.configure(f'rpc_url = "{url}"', more=f"endpoint_seconds = {seconds}")
    told, start = [], time.monotonic()
    review = fleet.desk().review(told.append)
    assert time.monotonic() - start < 25
    assert review.finding("r").verdict == "unknown"
    assert "raise endpoint_seconds" in review.problems[0]
    assert told[0].startswith("Reading Base Sepolia.")
    return review


def test_a_rate_limit_is_not_waited_out_past_the_deadline(fleet):
    def limited(*_):
        raise NodeError("slow down", 429, 429, {"Retry-After": "60"})

    with rpc_server(limited) as url:
        assert "slow down" in timed_review(fleet, url, 50).problems[0]


def test_a_reply_that_trickles_in_meets_the_deadline(fleet):
    def trickle():
        with listener.accept()[0] as connection, suppress(OSError):
            connection.sendall(b"HTTP/1.1 200 OK\r\nContent-Length: 999\r\n\r\n")
            while listener.fileno() >= 0:
                connection.sendall(b" ")
                time.sleep(0.1)

    with ThreadPoolExecutor() as pool, socket.create_server(("127.0.0.1", 0)) as listener:
        listener.settimeout(60)
        pool.submit(trickle)
        timed_review(fleet, f"http://127.0.0.1:{listener.getsockname()[1]}", 2)


def test_an_export_that_stops_before_a_window_ends_is_a_problem(fleet):
    fleet.expose("r")
    fleet.export(covers=(fleet.old - 4000, fleet.old + 4000))
    assert fleet.desk().review().problems == []
    fleet.export(covers=(fleet.old - 4000, fleet.old))
    assert "the evidence stops at" in fleet.desk().review().problems[0]
