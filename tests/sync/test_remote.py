"""Real servers on loopback: moto's S3, OpenSSH and PostgreSQL."""

import os
import shutil
import socket
import subprocess
import tempfile
from datetime import UTC, datetime
from pathlib import Path
from types import SimpleNamespace

import pytest

from tests.browser import free_port, server
from tests.postgres import PASSWORD, database, postgres_server  # noqa: F401
from tests.scenario import gateway, new_book
from tests.sync.inbox import DAY, assert_kept_out, failures, taken
from tests.sync.servers import serving

remote = pytest.importorskip("recon.sync.remote")


def book_on(folder, source):
    settings = f'[gateways.default]\nsource = "{source}"'
    return new_book(folder, settings, "t1 ch_1 10 clearing 2900 revenue -2900")


def export(number):
    return gateway(f"l{number} ch_{number} 10 charge 2900").write_csv()


@pytest.fixture
def bucket(monkeypatch):
    moto = pytest.importorskip("moto.server")
    import boto3

    store = moto.ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    store.start()
    url = f"http://127.0.0.1:{store.get_host_and_port()[1]}"
    monkeypatch.setenv("AWS_ENDPOINT_URL", url)
    keys = {"aws_access_key_id": "MADEUPKEYID", "aws_secret_access_key": "made-up-secret"}
    yield boto3.Session(**keys).resource("s3", endpoint_url=url).create_bucket(Bucket="exports")
    store.stop()


def test_s3(bucket, tmp_path, monkeypatch):
    book = book_on(tmp_path, "s3://exports/2026/*/*.csv")
    assert failures(book.sync(DAY)) == []
    bucket.put_object(Key="2026/09/1.csv", Body=export(1))
    bucket.put_object(Key="2026/09/notes.txt", Body="no")
    assert taken(book.sync(DAY)) == ["s3://exports/2026/09/1.csv"]
    bucket.put_object(Key="2026/09/1.csv", Body=export(2))
    bucket.put_object(Key="2026/10/3.csv", Body=export(3))
    assert book.sync(DAY).ingested[0].added == 2
    monkeypatch.setattr(remote, "_download", lambda *_: pytest.fail("fetched again"))
    assert taken(book.sync(DAY)) == []
    (failure,) = failures(book_on(tmp_path / "other", "s3://absent/2026/*.csv").sync(DAY))
    assert "bucket does not exist" in failure


def test_s3_is_asked_again_when_it_says_slow_down(tmp_path, monkeypatch):
    monkeypatch.setattr(remote, "S3_ATTEMPTS", 2)
    asked = []
    with serving(lambda request: asked.append(request.path) or (503, {})) as place:
        monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://{place}")
        (failure,) = failures(book_on(tmp_path, "s3://exports/*.csv").sync(DAY))
    assert "503" in failure or "Unavailable" in failure
    assert len(asked) == 2


@pytest.fixture(scope="module")
def sshd():
    if not (program := shutil.which("sshd", path=f"/usr/sbin:{os.environ['PATH']}")):
        pytest.skip("OpenSSH's sshd is not installed")
    if not (wrapper := next(Path("/usr/lib").glob("*/libnss_wrapper.so"), None)):
        pytest.skip("libnss-wrapper is not installed")
    # It has a made-up user, so no account of the machine is logged in to. As root it would need a
    # folder in /run, and could read every file.
    user, port = None if os.geteuid() else 54321, free_port()
    with tempfile.TemporaryDirectory(prefix="recon-sshd-") as name:
        folder, uid, gid = Path(name), user or os.geteuid(), os.getegid()
        os.chown(folder, uid, gid)
        (folder / "passwd").write_text(f"acme:*:{uid}:{gid}::{folder}:/bin/sh\n")
        (folder / "group").write_text(f"acme:*:{gid}:\n")
        files = {f"NSS_WRAPPER_{kind.upper()}": f"{folder}/{kind}" for kind in ("passwd", "group")}
        as_acme = {"user": user, "env": os.environ | files | {"LD_PRELOAD": str(wrapper)}}
        for key in ("host", "client"):
            make = ["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-C", "", "-f", folder / key]
            subprocess.run(make, check=True, **as_acme)
        (folder / "config").write_text(
            f"ListenAddress 127.0.0.1:{port}\nHostKey {folder}/host\nPidFile none\nStrictModes no\n"
            f"AuthorizedKeysFile {folder}/client.pub\nPasswordAuthentication no\n"
            "KbdInteractiveAuthentication no\nSubsystem sftp internal-sftp\n"
        )
        with server([program, "-D", "-f", folder / "config"], port, **as_acme):
            yield SimpleNamespace(folder=folder, port=port)


def trust(sshd, key):
    (home := Path.home() / ".ssh").mkdir(exist_ok=True)
    shutil.copy(sshd.folder / "client", home / "id_ed25519")
    known = f"[127.0.0.1]:{sshd.port} {(sshd.folder / key).read_text()}" if key else ""
    (home / "known_hosts").write_text(known)


def test_sftp(sshd, tmp_path, monkeypatch):
    monkeypatch.setenv("PASSWORD", "hunter2/@#")
    (out := sshd.folder / "out").mkdir()
    place = f"127.0.0.1:{sshd.port}{out}"
    book = book_on(tmp_path, f"sftp://acme:$PASSWORD@{place}/*.csv")
    (out / "1.csv").write_text(export(1))
    for key, said in ((None, "is unknown"), ("client.pub", "does not match")):
        trust(sshd, key)
        synced = book.sync(DAY)
        assert said in failures(synced)[0] and not synced.ingested
        assert_kept_out("hunter2", book, synced)
    trust(sshd, "host.pub")
    (Path.home() / ".ssh/id_ed25519").unlink()
    assert "did not accept the login" in failures(book.sync(DAY))[0]
    trust(sshd, "host.pub")
    (out / "0.csv").write_text(export(2))
    (out / "0.csv").chmod(0)
    synced = book.sync(DAY)
    assert taken(synced) == [f"sftp://{place}/1.csv"], synced
    assert "0.csv cannot be read" in failures(synced)[0]
    (out / "0.csv").chmod(0o644)
    assert taken(book.sync(DAY)) == [f"sftp://{place}/0.csv"]
    assert taken(book.sync(DAY)) == []
    out.rename(sshd.folder / "moved")
    assert "No such file" in failures(book.sync(DAY))[0]
    assert_kept_out("hunter2", book)


@pytest.mark.parametrize("source", ["sftp://u@127.0.0.1:{}/*.csv", "s3://exports/*.csv"])
def test_a_server_that_never_answers_is_given_up(tmp_path, monkeypatch, source):
    monkeypatch.setattr(remote, "DEADLINE_SECONDS", 0.1)
    monkeypatch.setattr(remote, "S3_ATTEMPTS", 1)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        port = silent.getsockname()[1]
        monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{port}")
        assert len(failures(book_on(tmp_path, source.format(port)).sync(DAY))) == 1


def test_postgresql(database, tmp_path, monkeypatch):  # noqa: F811
    settings = f'[ledger]\nsource = "postgresql://books:$PASSWORD@127.0.0.1:{database.port}/$NAME"'
    book = new_book(tmp_path, settings, gateway_table="l1 ch_1 01 charge 2900")
    database.charge("ch_1", 2900, "2026-09-01T12:00Z")
    monkeypatch.setenv("NAME", database.name)
    monkeypatch.setenv("PASSWORD", f"{PASSWORD}-wrong")
    refused = book.sync(DAY)
    assert "password" in failures(refused)[0]
    monkeypatch.setenv("PASSWORD", PASSWORD)
    synced = book.sync(DAY)
    assert not synced.needs_attention
    assert [(b.added, b.through) for b in synced.ingested] == [(2, datetime.now(UTC).date())]
    assert book.sync(DAY).ingested == []
    assert_kept_out("s3cr", book, refused, synced)
