"""A real PostgreSQL on loopback. Import both fixtures, and ask for ``database``:

from tests.postgres import database, postgres_server
"""

import os
import shutil
import subprocess
import tempfile
import uuid
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

import pytest

from tests.browser import free_port

PASSWORD = "s3cr@t/Tide"
TABLES = """
CREATE TABLE ledger_accounts (
    ledger_account_id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    code text NOT NULL UNIQUE
);
CREATE TABLE ledger_entries (
    ledger_entry_id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    transaction_id uuid NOT NULL,
    ledger_account_id uuid NOT NULL REFERENCES ledger_accounts,
    amount bigint NOT NULL,
    currency char(3) NOT NULL,
    external_ref text,
    occurred_at timestamptz NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now()
);
INSERT INTO ledger_accounts (code) VALUES ('cash_in_transit'), ('revenue')
"""


@dataclass(frozen=True)
class Database:
    port: int
    name: str

    @property
    def url(self):
        return f"postgresql://books:{quote(PASSWORD, safe='')}@127.0.0.1:{self.port}/{self.name}"

    def connect(self):
        from adbc_driver_postgresql import dbapi

        return dbapi.connect(self.url, autocommit=True)

    def execute(self, script):
        with self.connect() as link, link.cursor() as cursor:
            for statement in script.split(";"):
                cursor.execute(statement)

    def charge(self, reference, amount, when):
        self.execute(charge_sql(reference, amount, when))


def charge_sql(reference, amount, when):
    """One balanced transaction of two legs, whose ids follow from its reference."""
    return f"""
        INSERT INTO ledger_entries
        SELECT md5('{reference}' || code)::uuid, md5('{reference}')::uuid, ledger_account_id,
            CASE code WHEN 'revenue' THEN -{amount} ELSE {amount} END,
            'USD', '{reference}', '{when}'
        FROM ledger_accounts"""


def _programs():
    found = [*sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb")), shutil.which("initdb")]
    if not any(found):
        pytest.skip("PostgreSQL's initdb is not installed")
    return Path(next(filter(None, found))).resolve().parent


@pytest.fixture(scope="session")
def postgres_server():
    pytest.importorskip("adbc_driver_postgresql")
    programs, port = _programs(), free_port()
    # PostgreSQL refuses to run as root.
    user = "nobody" if os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory(prefix="recon-pg-") as folder:
        Path(folder, "password").write_text(PASSWORD)
        if user:
            shutil.chown(folder, user)
            shutil.chown(Path(folder, "password"), user)

        def run(program, *arguments):
            command = [programs / program, "-D", "data", *arguments]
            done = subprocess.run(command, cwd=folder, user=user, capture_output=True, text=True)
            assert done.returncode == 0, done.stdout + done.stderr

        login = ("-U", "books", "--pwfile=password", "--auth=scram-sha-256")
        run("initdb", *login, "--no-sync", "--no-locale", "--encoding=UTF8")
        options = f"-p {port} -h 127.0.0.1 -k '' -c fsync=off -c TimeZone=Asia/Tokyo"
        run("pg_ctl", "start", "--wait", "-l", "log", "-o", options)
        try:
            yield Database(port, "postgres")
        finally:
            run("pg_ctl", "stop", "--wait", "-m", "immediate")


@pytest.fixture
def database(postgres_server):
    """A new database with the default query's two tables, and no entries."""
    fresh = Database(postgres_server.port, f"ledger_{uuid.uuid4().hex}")
    postgres_server.execute(f"CREATE DATABASE {fresh.name}")
    fresh.execute(TABLES)
    return fresh
