"""Redis, anvil with a token on it, and small HTTP servers, all on loopback."""

import json
import os
import shutil
import socket
import socketserver
import subprocess
import tempfile
import threading
import time
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
import redis
from eth_abi import encode
from web3 import HTTPProvider, Web3

from tests.browser import free_port, server

NETWORK, TOKEN = "eip155:84532", "0x036cbd53842c5426634e7929541ec2318f3dcf7e"
ASSET = f"{NETWORK}/erc20:{TOKEN}"
MERCHANT = "0x" + "be" * 20
FACILITATOR = "0x" + "fa" * 20


def program(name):
    installed = Path(__file__).parents[2] / "build" / "chain" / "bin"
    found = shutil.which(name, path=f"{installed}{os.pathsep}{os.environ['PATH']}")
    return found or pytest.skip(f"{name} is not installed: see .ci/run and .ci/install-chain")


@contextmanager
def redis_server():
    port = free_port()
    command = [program("redis-server"), "--bind", "127.0.0.1", "--port", str(port), "--save", ""]
    with server(command, port):
        yield port


@contextmanager
def redis_cluster():
    """Three primaries. Yields each one's port and process."""
    with ExitStack() as running:
        nodes, clients, shares = {}, [], ((0, 5460), (5461, 10922), (10923, 16383))
        for first, last in shares:
            port, bus = free_port(), free_port()
            command = [program("redis-server"), "--bind", "127.0.0.1", "--port", str(port)]
            command += ["--save", "", "--cluster-enabled", "yes", "--cluster-port", str(bus)]
            folder = running.enter_context(tempfile.TemporaryDirectory())
            nodes[port] = running.enter_context(server(command, port, cwd=folder))
            for earlier in clients:
                earlier.execute_command("CLUSTER", "MEET", "127.0.0.1", port, bus)
            clients.append(redis.Redis("127.0.0.1", port))
            clients[-1].execute_command("CLUSTER", "ADDSLOTS", *range(first, last + 1))
        wait_until(lambda: all(c.cluster("INFO")["cluster_state"] == "ok" for c in clients))
        yield nodes


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@contextmanager
def slow_link(port, word):
    """A way to a port on which a request that holds the word waits for the yielded event."""
    deliver = threading.Event()

    def pump(source, target, hold):
        with suppress(OSError):
            while data := source.recv(1 << 20):
                if hold and word in data:
                    deliver.wait()
                target.sendall(data)
            target.shutdown(socket.SHUT_WR)

    class Handler(socketserver.BaseRequestHandler):
        def handle(self):
            with socket.create_connection(("127.0.0.1", port)) as far:
                threading.Thread(target=pump, args=(self.request, far, True), daemon=True).start()
                pump(far, self.request, False)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler) as link:
        link.daemon_threads = True
        threading.Thread(target=link.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield link.server_address[1], deliver
        finally:
            deliver.set()
            link.shutdown()


@contextmanager
def http_server(answer):
    """Serve ``answer(request, body) -> (status, body[, headers])``, with JSON both ways."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            status, reply, *headers = answer(self, json.loads(sent) if sent else None)
            body = reply if isinstance(reply, bytes) else json.dumps(reply).encode()
            self.send_response(status)
            for name, value in {"Content-Length": len(body), **dict(*headers)}.items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(body)

        do_GET = do_POST

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as httpd:
        threading.Thread(target=httpd.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{httpd.server_port}"
        finally:
            httpd.shutdown()


class NodeError(Exception):
    def __init__(self, message, code=-32000, status=200, headers=()):
        self.error, self.status, self.headers = {"code": code, "message": message}, status, headers


def rpc_server(node, batch_max=1000):
    """Serve ``node(method, params) -> result`` as JSON-RPC 2.0. It may raise NodeError."""

    def one(call):
        reply = {"jsonrpc": "2.0", "id": call["id"]}
        try:
            return 200, reply | {"result": node(call["method"], call["params"])}, ()
        except NodeError as refusal:
            return refusal.status, reply | {"error": refusal.error}, refusal.headers

    def answer(_, body):
        if not isinstance(body, list):
            return one(body)
        if len(body) > batch_max:
            error = {"code": -32014, "message": "batch too large"}
            return 200, {"jsonrpc": "2.0", "id": None, "error": error}
        statuses, replies, _ = zip(*map(one, body), strict=True)
        return max(statuses), replies[::-1]

    return http_server(answer)


@cache
def token_code():
    source = Path(__file__).with_name("token.sol").read_text()
    request = {
        "language": "Solidity",
        "sources": {"token.sol": {"content": source}},
        "settings": {"outputSelection": {"*": {"*": ["evm.deployedBytecode.object"]}}},
    }
    command = [program("solcjs"), "--standard-json"]
    output = subprocess.check_output(command, input=json.dumps(request), text=True)
    compiled = json.loads(output[output.index("{") :])
    assert "contracts" in compiled, compiled
    return "0x" + compiled["contracts"]["token.sol"]["Token"]["evm"]["deployedBytecode"]["object"]


class Chain:
    def __init__(self, url):
        self.url, self._provider = url, HTTPProvider(url, exception_retry_configuration=None)

    def __call__(self, method, params=()):
        reply = self._provider.make_request(method, list(params))
        if "error" in reply:
            raise NodeError(reply["error"]["message"])
        return reply["result"]

    def send(self, sender, signature, *arguments):
        """Call the token in a block of its own, and return the transaction's id."""
        types = signature[signature.index("(") + 1 : -1].split(",")
        data = Web3.keccak(text=signature)[:4] + encode(types, arguments)
        call = {"from": sender, "to": TOKEN, "data": "0x" + bytes(data).hex(), "gas": hex(10**7)}
        transaction = self("eth_sendTransaction", [call])
        self("evm_mine")
        assert self("eth_getTransactionReceipt", [transaction])["status"] == "0x1"
        return transaction

    def fund(self, wallet):
        self("anvil_setBalance", [wallet, hex(10**24)])
        self.send(FACILITATOR, "mint(address,uint256)", wallet, 2**220)

    def move_to(self, moment, blocks=1):
        self("evm_setNextBlockTimestamp", [moment])
        self("anvil_mine", [blocks])

    def finalize(self, moment):
        """anvil's final block trails its head by 64."""
        self.move_to(moment, 66)


@contextmanager
def anvil(genesis_time, states_kept=100):
    port = free_port()
    command = [program("anvil"), "--host", "127.0.0.1", "--port", str(port), "--chain-id", "84532"]
    command += ["--timestamp", str(genesis_time), "--auto-impersonate", "--no-mining", "--silent"]
    # Otherwise anvil writes the state after every block into the home folder.
    command += ["--prune-history", str(states_kept)]
    with server(command, port):
        chain = Chain(f"http://127.0.0.1:{port}")
        chain("anvil_setCode", [TOKEN, token_code()])
        chain("anvil_setBalance", [FACILITATOR, hex(10**24)])
        yield chain
