"""Redis is real. The gateway is a stand-in that speaks the documented wire format."""

import json
import re
import traceback
from dataclasses import asdict

import pytest
from click.testing import CliRunner
from tx402 import ReservationRef, Tx402Error

from recon.cli.exposures import exposures
from recon.exposure import open_desk
from recon.model.errors import InputError, ReconError, RefusedError
from tests.browser import free_port
from tests.exposure.fleet import SCOPE, Fleet, hex32
from tests.exposure.servers import ASSET, http_server, redis_cluster

SOLANA_ASSET = (
    "solana:EtWTRABZaYq6iMfeYKouRu166VU2xqa1/token:4zMMC9srt5Ri5X14GAgXhaHii3GnPAEERYPJgZJDncDU"
)
WHO = {"operator": "ops", "reason": "nightly review"}


def on_the_wire(value):
    if isinstance(value, dict):
        return {
            re.sub("_(.)", lambda m: m[1].upper(), key): on_the_wire(item)
            for key, item in value.items()
            if item is not None
        }
    return [on_the_wire(item) for item in value] if isinstance(value, list | tuple) else value


@pytest.fixture
def gateway(fleet):
    def result(method, body):
        if method == "capabilities":
            return {"atomicGlobalFreeze": True}
        if method == "getBudgetLimits":
            return {}
        if method == "resolveExposed":
            ref = (body["ref"][key] for key in ("reservationId", "policyScope", "assetId"))
            return fleet.live.resolve_exposed(ReservationRef(*ref), body["outcome"], 0)
        query = {"policy_scope": body["policyScope"], "asset_id": body["assetId"]}
        if method == "listExposed":
            return [asdict(row) for row in fleet.live.list_exposed(**query, now_epoch_ms=0)]
        return asdict(fleet.live.get_budget_state(**query, now_epoch_ms=0))

    def answer(request, body):
        method, token = request.path.removeprefix("/v1/"), request.headers["Authorization"]
        if request.headers["TX402-Gateway-Version"] != "1":
            return 426, {}
        if token not in ("Bearer data-secret", "Bearer admin-secret"):
            return 401, {}
        if method in ("resolveExposed", "getBudgetLimits") and token != "Bearer admin-secret":
            return 403, {}
        try:
            return 200, {"result": on_the_wire(result(method, body))}
        except Tx402Error as error:
            return 200, {"error": error.to_dict()}

    with http_server(answer) as url:
        fleet.env = {
            "TX402_SPEND_STORE": url,
            "TX402_SPEND_STORE_TOKEN": "data-secret",
            "TX402_SPEND_STORE_ADMIN": "admin-secret",
        }
        yield fleet


def run(fleet, *arguments):
    return CliRunner().invoke(exposures, ["--book", str(fleet.folder), *arguments], env=fleet.env)


def test_scopes_and_assets_are_discovered_on_redis(fleet):
    fleet.expose("evm")
    fleet.expose("solana", scope="::1", asset=SOLANA_ASSET)
    fleet.live.resolve_exposed(fleet.expose("done", scope="quiet.example"), "released", 0)
    nested = fleet.env["TX402_SPEND_STORE_NAMESPACE"] + ":staging"
    Fleet(fleet.folder, fleet.port, nested).expose("of another namespace")
    listing = fleet.desk(scopes=["https://Typo.example/path"]).listing()
    assert [e.ref.asset_id for e in listing.exposures] == [ASSET, SOLANA_ASSET]
    assert listing.scopes == {
        "::1": "exposed",
        SCOPE: "exposed",
        "quiet.example": "nothing_exposed",
        "typo.example": "no_such_scope",
    }


def test_a_gateway_takes_its_scopes_from_the_settings(gateway):
    gateway.expose("r", 2**200)
    gateway.live.resolve_exposed(gateway.expose("done", scope="quiet.example"), "committed", 0)
    with pytest.raises(InputError, match="cannot list its scopes"):
        gateway.desk().listing()
    gateway.export(more=f'scopes = ["{SCOPE.upper()}", "quiet.example", "typo.example"]')
    desk = gateway.desk()
    review = desk.review()
    assert list(review.listing.scopes.values()) == ["exposed", "nothing_exposed", "no_trace"]
    plan = desk.plan(review.proven, **WHO)
    assert plan.effects[0].before.exposed == 2**200
    assert [result.status for result in desk.resolve(plan)] == ["applied"]
    again = desk.resolve(plan)[0]
    assert (again.status, again.direction) == ("already_handled", "released")
    assert gateway.exposed() == set()


def test_a_payment_that_the_settings_no_longer_reach_is_not_resolved_unjudged(gateway):
    gateway.expose("r")
    gateway.export(more=f'scopes = ["{SCOPE}"]')
    desk = gateway.desk()
    plan = desk.plan(desk.review().proven, **WHO)
    gateway.export(more='scopes = ["other.example"]')
    with pytest.raises(RefusedError, match="no longer name its scope"):
        desk.resolve(plan)


@pytest.mark.parametrize(
    ("admin", "why"),
    [("", "is not set"), ("data-secret", "no admin rights"), ("bad-secret", "does not know")],
)
def test_without_the_admin_credential_the_desk_is_read_only(gateway, admin, why):
    gateway.expose("r")
    gateway.export(more=f'scopes = ["{SCOPE}"]')
    gateway.env["TX402_SPEND_STORE_ADMIN"] = admin
    desk = gateway.desk()
    review = desk.review()
    assert why in review.why_read_only
    assert "secret" not in repr(review)
    with pytest.raises(RefusedError, match=why):
        desk.plan(review.proven, **WHO)
    with pytest.raises(RefusedError, match=why):
        desk.enter_settlement_id(review.finding("r"), hex32("tx"), operator="reader")


def test_trying_the_admin_credential_writes_nothing(fleet):
    fleet.expose("r")
    changes = fleet.client.info("persistence")["rdb_changes_since_last_save"]
    assert fleet.desk().review().why_read_only is None
    assert fleet.client.info("persistence")["rdb_changes_since_last_save"] == changes


def test_every_node_of_a_cluster_is_read_and_resolved(tmp_path):
    with redis_cluster() as nodes:
        first, *_, last = nodes
        fleet = Fleet(tmp_path, first, cluster=True)
        scopes = [f"shop{number}.example" for number in range(6)]
        for number, scope in enumerate(scopes):
            fleet.expose(f"r{number}", 100 + number, scope=scope)
        assert len({fleet.client.get_node_from_key(f"{{tx402:{s}}}").port for s in scopes}) == 3
        result = run(fleet, "--json")
        assert (result.exit_code, json.loads(result.stdout)["to_resolve"]) == (3, 6)

        everywhere, rights = {"target_nodes": "all"}, ("+@read", "+@scripting", "+@connection")
        user = ("ACL SETUSER", "reader", "on", ">secret", "~*", *rights, "+time")
        fleet.client.execute_command(*user, **everywhere)
        reader = f"redis://reader:secret@127.0.0.1:{first}"
        env = {"TX402_SPEND_STORE": reader, "TX402_SPEND_STORE_ADMIN": reader}
        with pytest.raises(ReconError, match="CLUSTER SLOTS"):
            open_desk(tmp_path, env=env)
        fleet.client.execute_command(*user, "+cluster|slots", **everywhere)
        review = open_desk(tmp_path, env=env).review()
        assert (len(review.findings), "Redis refused" in review.why_read_only) == (6, True)

        fleet.export()
        desk = fleet.desk()
        results = desk.resolve(desk.plan(desk.review().proven, **WHO))
        assert [result.status for result in results] == ["applied"] * 6
        assert not any(map(fleet.exposed, scopes))

        nodes[last].kill()
        nodes[last].wait()
        assert run(fleet).exit_code == 2


def test_a_read_only_redis_user_can_list_and_cannot_resolve(fleet):
    rights = ("+@read", "+@connection", "+eval", "+evalsha", "+time")
    fleet.client.execute_command("ACL", "SETUSER", "reader", "on", ">secret", "~*", *rights)
    reader = f"redis://reader:secret@127.0.0.1:{fleet.port}"
    fleet.env |= {"TX402_SPEND_STORE": reader, "TX402_SPEND_STORE_ADMIN": reader}
    fleet.expose("r")
    fleet.export()
    desk = fleet.desk()
    review = desk.review()
    assert "Redis refused" in review.why_read_only
    assert "secret" not in repr(review)
    with pytest.raises(RefusedError, match="Redis refused"):
        desk.plan(review.proven, **WHO)
    with pytest.raises(RefusedError, match="Redis refused"):
        desk.enter_settlement_id(review.finding("r"), hex32("tx"), operator="reader")
    assert fleet.exposed() == {"r"}
    # A purge is now due, so this user's budget read fails.
    fleet.live.resolve_exposed(fleet.expose("old"), "released", 0)
    listing = desk.listing()
    assert (len(listing.exposures), listing.budgets) == (1, [])
    assert "budget" in listing.problems[0]


@pytest.mark.parametrize(
    "address",
    [
        "redis://nobody:hunter2@127.0.0.1:{redis}",
        "redis://:hunter2@127.0.0.1:{closed}",
        "redis://127.0.0.1:hunter2",
        "http://me:hunter2@127.0.0.1:{closed}/hunter2",
        "do://hunter2",
    ],
)
def test_errors_hold_no_credential(fleet, address):
    address = address.format(redis=fleet.port, closed=free_port())
    fleet.env = {"TX402_SPEND_STORE": address, "TX402_SPEND_STORE_TOKEN": "hunter2"}
    with pytest.raises(ReconError, match="TX402_SPEND_STORE") as raised:
        fleet.desk().review()
    assert "hunter2" not in "".join(traceback.format_exception(raised.value))
    result = run(fleet, "--json")
    assert result.exit_code == 2
    assert "hunter2" not in result.output


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ('rpc_url = "http://127.0.0.1:1/v2/hunter2"', "rpc_url_env"),
        ('rpc_url_env = "http://127.0.0.1:1/v2/hunter2"', "rpc_url_env"),
        ('rpc_url = "http://127.0.0.1:1"\nrpc_url_env = "RPC"', "takes one of"),
    ],
)
def test_the_settings_cannot_hold_a_key(fleet, source, message):
    fleet.configure(source)
    with pytest.raises(InputError, match=message) as raised:
        open_desk(fleet.folder, env=fleet.env)
    assert "hunter2" not in str(raised.value)


def test_the_command_exits_3_once_a_payment_is_too_old_to_be_in_flight(fleet):
    empty = run(fleet)
    assert empty.exit_code == 0
    assert "holds nothing at all" in empty.stderr
    fleet.expose("young", at=fleet.now - 30)
    assert run(fleet).exit_code == 0
    fleet.expose("old", 2**70)
    result = run(fleet, "--json")
    assert result.exit_code == 3
    rows = json.loads(result.stdout)["exposures"]
    assert [(row["amount_atomic"], row["may_be_in_flight"]) for row in rows] == [
        (str(2**70), False),
        ("100", True),
    ]
    assert "1,180,591,620,717,411.303424 USDC" in run(fleet).stdout
    assert list(fleet.folder.iterdir()) == []
