import os
import signal
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from threading import Barrier

import pytest
import redis
from tx402 import BudgetLimits
from tx402.stores.redis import RedisSpendStore

from recon.exposure import Decision, open_desk
from recon.model.errors import DamagedBookError, InputError, RefusedError
from tests.exposure.fleet import SCOPE, hex32, recording
from tests.exposure.servers import ASSET, slow_link, wait_until

WHO = {"operator": "ops", "reason": "nightly review"}
KILLED_SCRIPT = """
import os, signal, sys
from tx402.stores.redis import RedisSpendStore
from recon.exposure import open_desk

real = RedisSpendStore.resolve_exposed
def die(*arguments):
    if sys.argv[2] == "after":
        real(*arguments)
    os.kill(os.getpid(), signal.SIGKILL)
RedisSpendStore.resolve_exposed = die
desk = open_desk(sys.argv[1])
desk.resolve(desk.plan(desk.review().proven, operator="ops", reason="nightly review"))
"""


@pytest.fixture
def desk(fleet):
    fleet.expose("paid", 900)
    fleet.expose("unpaid", 50)
    fleet.record(recording("paid", 900, fleet.old))
    fleet.export(("paid", 900, fleet.old + 2))
    return fleet.desk()


def summary(results):
    return [(result.status, result.direction) for result in results]


def test_proven_verdicts_are_resolved_and_journalled(fleet, desk):
    plan = desk.plan(desk.review().proven, **WHO)
    assert fleet.exposed() == {"paid", "unpaid"}
    assert summary(desk.resolve(plan)) == [("applied", "committed"), ("applied", "released")]
    assert (fleet.exposed(), fleet.budget().cumulative_consumed_atomic) == (set(), "900")
    paid = fleet.desk().history()[0]
    assert (paid.operator, paid.reason, paid.override) == ("ops", "nightly review", False)
    assert paid.evidence["transfers"][0]["transaction"] == hex32("tx paid")
    con = sqlite3.connect(fleet.folder / "exposure" / "journal.sqlite")
    with pytest.raises(sqlite3.IntegrityError, match="append-only"):
        con.execute("UPDATE intents SET operator = 'someone else'")


@pytest.mark.parametrize("age", [600, 7200])
@pytest.mark.parametrize("outcome", ["committed", "released"])
def test_the_effect_shown_is_what_the_store_then_does(fleet, age, outcome):
    fleet.expose("r", 900, at=fleet.now - age)
    fleet.expose("bystander", 30, at=fleet.now - 60)
    fleet.live.set_budget_limits(SCOPE, ASSET, BudgetLimits("1000", "5000"), 0)
    desk = fleet.desk()
    plan = desk.plan([Decision(desk.review().finding("r"), outcome)], **WHO, override=True)
    (effect,) = plan.effects
    assert str(effect.before.hour_headroom) == fleet.budget().available_per_hour_atomic
    desk.resolve(plan)
    assert desk.listing().budgets == [effect.after]
    assert str(effect.after.hour_headroom) == fleet.budget().available_per_hour_atomic
    assert str(effect.after.cumulative_headroom) == fleet.budget().available_cumulative_atomic


def test_an_outcome_an_operator_and_a_reason_are_needed(fleet, desk):
    review = desk.review()
    with pytest.raises(InputError, match="not an outcome"):
        Decision(review.finding("paid"), "commited")
    for blank in WHO:
        with pytest.raises(InputError, match=blank):
            desk.plan(review.proven, **WHO | {blank: " "})
    with pytest.raises(InputError, match="twice"):
        desk.plan(review.proven * 2, **WHO)


def test_going_against_the_verdict_takes_a_recorded_override(fleet, desk):
    against = [Decision(desk.review().finding("paid"), "released")]
    for override in (False, "false"):
        with pytest.raises(RefusedError, match="override"):
            desk.plan(against, **WHO, override=override)
    plan = desk.plan(against, **WHO, override=True)
    with pytest.raises(RefusedError, match="override"):
        desk.resolve(replace(plan, override=False))
    desk.resolve(plan)
    assert [(entry.verdict, entry.override) for entry in desk.history()] == [("settled", True)]


def test_no_override_releases_a_payment_in_flight(fleet):
    fleet.expose("r", at=fleet.now - 200)
    desk = fleet.desk()
    with pytest.raises(RefusedError, match="in flight"):
        desk.plan([Decision(desk.review().finding("r"), "released")], **WHO, override=True)


def test_a_settlement_id_entered_since_voids_the_plan(desk):
    review = desk.review()
    plan = desk.plan(review.proven, **WHO)
    desk.enter_settlement_id(review.finding("unpaid"), hex32("news"), operator="other")
    with pytest.raises(RefusedError, match="Review it again"):
        desk.resolve(plan)


def test_a_batch_goes_past_what_is_already_handled(fleet, desk):
    fleet.expose("zebra", 3)
    review = desk.review()
    plan = desk.plan(review.proven, **WHO)
    for name, outcome in (("paid", "committed"), ("unpaid", "released")):
        fleet.live.resolve_exposed(review.finding(name).exposure.ref, outcome, 0)
    fleet.budget()  # Purges the old release.
    assert summary(desk.resolve(plan)) == [
        ("already_handled", "committed"),
        ("already_handled", None),
        ("applied", "released"),
    ]


@pytest.mark.parametrize("same_book", [True, False])
def test_two_operators_race(fleet, tmp_path_factory, same_book):
    for number in range(30):
        fleet.expose(f"r{number}", 2**number, at=fleet.now - 900)
    start = Barrier(2)

    def work(outcome):
        folder = fleet.folder if same_book else tmp_path_factory.mktemp(outcome)
        desk = open_desk(folder, env=fleet.env)
        findings = desk.review().findings[:: 1 if outcome == "committed" else -1]
        plan = desk.plan([Decision(f, outcome) for f in findings], **WHO, override=True)
        start.wait()
        return {result.ref.reservation_id: result for result in desk.resolve(plan)}

    with ThreadPoolExecutor() as pool:
        commits, releases = pool.map(work, ["committed", "released"])
    assert len(commits) == 30
    for name in commits:
        assert {commits[name].status, releases[name].status} == {"applied", "already_handled"}
        assert commits[name].direction == releases[name].direction
    won = sum(2 ** int(name[1:]) for name, r in commits.items() if r.status == "applied")
    assert fleet.budget().cumulative_consumed_atomic == str(won)


@pytest.mark.parametrize(
    ("moment", "expected", "left"),
    [
        ("before", ("unconfirmed", None), {"paid", "unpaid"}),
        ("after", ("already_handled", "committed"), {"unpaid"}),
    ],
)
def test_a_kill_between_intent_and_result(fleet, desk, moment, expected, left):
    command = [sys.executable, "-c", KILLED_SCRIPT, fleet.folder, moment]
    assert subprocess.run(command, env=os.environ | fleet.env).returncode == -signal.SIGKILL
    assert fleet.desk(read_only=True).review().recovered == []
    assert summary(desk.history()) == [("unconfirmed", None)]
    elsewhere = open_desk(fleet.folder, env=fleet.env | {"TX402_SPEND_STORE_NAMESPACE": "other"})
    assert elsewhere.review().recovered == []
    assert summary(desk.review().recovered) == [expected]
    assert summary(desk.history()) == [expected]
    assert fleet.exposed() == left


def test_a_resolution_under_way_is_not_taken_for_an_interrupted_one(fleet, desk, monkeypatch):
    real, seen = RedisSpendStore.resolve_exposed, []

    def watched(*arguments):
        seen.append((fleet.desk().review().recovered, desk.history()[-1].status))
        real(*arguments)

    monkeypatch.setattr(RedisSpendStore, "resolve_exposed", watched)
    desk.resolve(desk.plan(desk.review().proven, **WHO))
    assert seen == [([], "unconfirmed")] * 2


def test_a_lost_reply_stops_the_batch_and_is_settled_later(fleet, desk, monkeypatch):
    real = RedisSpendStore.resolve_exposed

    def lost(*arguments):
        real(*arguments)
        raise redis.ConnectionError("redis://admin:hunter2@db")

    monkeypatch.setattr(RedisSpendStore, "resolve_exposed", lost)
    results = desk.resolve(desk.plan(desk.review().proven, **WHO))
    assert summary(results) == [("unconfirmed", None), ("not_applied", None)]
    assert "hunter2" not in repr(results)
    assert summary(desk.review().recovered) == [("already_handled", "committed")]


def test_an_admin_address_for_another_database_is_read_only(fleet, desk):
    plan = desk.plan(desk.review().proven, **WHO)
    fleet.env["TX402_SPEND_STORE_ADMIN"] += "/5"
    desk = fleet.desk()
    assert "another database" in desk.review().why_read_only
    with pytest.raises(RefusedError, match="another database"):
        desk.resolve(plan)


def test_a_right_lost_at_the_last_moment_is_not_applied(fleet, desk, monkeypatch):
    def denied(*_):
        raise redis.exceptions.NoPermissionError("user hunter2")

    monkeypatch.setattr(RedisSpendStore, "resolve_exposed", denied)
    results = desk.resolve(desk.plan(desk.review().proven, **WHO))
    assert summary(results) == [("not_applied", None)] * 2
    journal = b"".join(file.read_bytes() for file in (fleet.folder / "exposure").iterdir())
    assert b"Redis refused" in journal
    assert b"hunter2" not in journal


def test_a_release_that_arrives_after_the_timeout(fleet, desk, monkeypatch):
    monkeypatch.setattr("recon.exposure.store.TIMEOUT_SECONDS", 2)
    desk.resolve(desk.plan(desk.review().proven[:1], **WHO))  # Redis now knows the script.
    with slow_link(fleet.port, b"\r\nreleased\r\n") as (port, deliver):
        fleet.env["TX402_SPEND_STORE_ADMIN"] = f"redis://127.0.0.1:{port}"
        desk = fleet.desk()
        results = desk.resolve(desk.plan(desk.review().proven, **WHO))
        for told in (results, desk.review().recovered, desk.history()[1:]):
            assert summary(told) == [("unconfirmed", None)]
        deliver.set()
        wait_until(lambda: not fleet.exposed())
        for told in (desk.review().recovered, desk.history()[1:]):
            assert summary(told) == [("already_handled", "released")]
        assert desk.review().recovered == []


def test_a_journal_of_version_1_opens_whole_and_is_corrected(demo):
    path = demo / "exposure" / "demo-journal.sqlite"
    with closing(sqlite3.connect(path)) as con:
        con.executescript(Path(__file__).with_name("journal-version-1.sql").read_text())
        rows = {line for line in con.iterdump() if line.startswith("INSERT")}
    written, reader = path.read_bytes(), open_desk(demo, read_only=True)
    assert [(e.reason, e.status) for e in reader.history()] == [
        ("paid", "applied"),
        ("refused", "not_applied"),
        ("timed out", "unconfirmed"),
    ]
    assert reader.review().findings[0].settlement_id == "0x" + "ab" * 32
    assert path.read_bytes() == written
    desk = open_desk(demo)
    desk.resolve(desk.plan(desk.review().proven, **WHO))
    desk.review()
    assert summary(desk.history()[1:3]) == [("not_applied", None), ("already_handled", "released")]
    with closing(sqlite3.connect(path)) as con:
        assert rows < set(con.iterdump())


def test_nothing_is_resolved_without_the_journal(fleet, desk):
    plan = desk.plan(desk.review().proven, **WHO)
    (fleet.folder / "exposure").write_text("in the way")
    with pytest.raises(DamagedBookError, match="journal"):
        desk.resolve(plan)
    assert fleet.exposed() == {"paid", "unpaid"}
