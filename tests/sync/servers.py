"""Stand-ins on loopback: a webhook, and as much of Stripe's API as a pull uses."""

import json
import threading
from collections import Counter
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

KEY = "rk_test_MadeUp0123456789"


@contextmanager
def serving(answer):
    """``answer(request)`` gives a status and a body. The status "cut" ends a reply half way."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            status, body = answer(self)
            data = json.dumps(body).encode()
            self.send_response(200 if status == "cut" else status)
            self.send_header("Content-Length", str(len(data)))
            self.end_headers()
            self.wfile.write(data[: len(data) // 2] if status == "cut" else data)

        do_POST = do_GET

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.handle_error = lambda *_: None  # a client that gave up waiting
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


class Webhook:
    def __init__(self):
        self.messages, self.status = [], 200

    def __call__(self, request):
        message = json.loads(request.rfile.read(int(request.headers["Content-Length"])))
        if self.status == 200:
            self.messages.append(message)
        return self.status, {}


class Stripe:
    """``trouble(number, path)`` may give a request another status than 200."""

    def __init__(self):
        self.lines, self.payouts, self.paid_in, self.charges = [], [], {}, {}
        self.requests, self.trouble = [], lambda number, path: None

    def line(self, category, source, amount, created, fee=0, currency="usd", **more):
        line = {
            "id": f"txn_{len(self.lines) + 1}",
            "object": "balance_transaction",
            "amount": amount,
            "fee": fee,
            "net": amount - fee,
            "currency": currency,
            "created": created,
            "available_on": created + 2 * 86_400,
            "reporting_category": category,
            "type": category,
            "balance_type": "payments",
            "description": None,
            "exchange_rate": None,
            "source": source,
        }
        self.lines.append(line | more)
        return line["id"]

    def charge(self, name, amount, created, fee=0, paid=None, currency="usd", **metadata):
        paid_amount, paid_currency = paid or (amount, currency)
        self.charges[name] = {
            "id": name,
            "object": "charge",
            "amount": paid_amount,
            "amount_captured": paid_amount,
            "currency": paid_currency,
            "payment_intent": name.replace("ch_", "pi_"),
            "metadata": metadata,
        }
        return self.line("charge", self.charges[name], amount, created, fee, currency)

    def refund(self, name, charge, amount, created):
        refund = {"id": name, "object": "refund", "amount": amount, "currency": "usd"}
        refund |= {"charge": charge, "payment_intent": charge.replace("ch_", "pi_"), "metadata": {}}
        return self.line("refund", refund, -amount, created)

    def pay_out(self, name, created, arrives, status="completed"):
        """All that no payout holds yet."""
        members = [line for line in self.lines if line["id"] not in self.paid_in]
        payout = {
            "id": name,
            "object": "payout",
            "amount": sum(line["net"] for line in members),
            "currency": "usd",
            "created": created,
            "arrival_date": arrives,
            "automatic": True,
            "reconciliation_status": status,
            "status": "paid",
        }
        own = self.line("payout", payout, -payout["amount"], created)
        self.paid_in |= dict.fromkeys([own, *(line["id"] for line in members)], name)
        self.payouts.append(payout)
        return payout

    def fail(self, payout, created):
        payout["status"] = "failed"
        self.line("payout_reversal", payout, payout["amount"], created, type="payout_failure")

    def __call__(self, request):
        url = urlsplit(request.path)
        query = {name: values[0] for name, values in parse_qs(url.query).items()}
        self.requests.append((url.path, query))
        given = request.headers["Authorization"].removeprefix("Bearer ")
        if given != KEY:
            return 401, {"error": {"message": f"Invalid API Key provided: {given}"}}
        status = self.trouble(len(self.requests), url.path) or 200
        if status not in (200, "cut"):
            return status, {"error": {"message": f"The key {KEY} needs rak_payout_read."}}
        if url.path == "/v1/balance":
            return status, self._balance()
        rows = self.payouts if url.path == "/v1/payouts" else self.lines
        if "payout" in query:
            (payout,) = (p for p in self.payouts if p["id"] == query["payout"])
            if not payout["automatic"] or payout["reconciliation_status"] != "completed":
                return 400, {"error": {"message": "Only completed automatic payouts have lines."}}
            rows = [row for row in rows if self.paid_in.get(row["id"]) == payout["id"]]
        rows = [row for row in rows if row["created"] >= int(query.get("created[gte]", 0))]
        rows = sorted(rows, key=lambda row: row["created"])[::-1]
        if "starting_after" in query:
            rows = rows[[row["id"] for row in rows].index(query["starting_after"]) + 1 :]
        limit = int(query.get("limit", 10))
        data = [self._expanded(row, query.values()) for row in rows[:limit]]
        return status, {"object": "list", "data": data, "has_more": len(rows) > limit}

    def _expanded(self, row, asked):
        if not (source := row.get("source")):
            return row
        if "data.source.charge" in asked and "charge" in source:
            source = source | {"charge": self.charges[source["charge"]]}
        return row | {"source": source if "data.source" in asked else source["id"]}

    def _balance(self):
        held = Counter()
        for line in self.lines:
            held[line["currency"]] += line["net"] * (line["balance_type"] == "payments")
        return {
            "available": [{"currency": code, "amount": n // 3} for code, n in held.items()],
            "pending": [{"currency": code, "amount": n - n // 3} for code, n in held.items()],
        }
