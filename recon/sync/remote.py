"""Files in S3 or on an SFTP server, through fsspec."""

import logging
import math
import re
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import unquote

import paramiko
from fsspec.implementations.sftp import SFTPFileSystem
from fsspec.utils import glob_translate
from s3fs import S3FileSystem

from recon.model.errors import InputError
from recon.sync.files import Offer, fixed_folder

DEADLINE_SECONDS = 30.0
S3_ATTEMPTS = 5

# Strict, so that no part of a password can pass for a host or a path and be shown as one.
_ADDRESS = re.compile(
    r"(?P<scheme>s3|sftp)://(?:(?P<user>[^:@/]+)(?::(?P<password>[^@/]*))?@)?"
    r"(?P<place>(?P<host>[\w.-]+|\[[\w:]+\])(?::(?P<port>\d{1,5}))?)(?P<path>/[^@]*[^@/])"
)

logging.getLogger("paramiko").addHandler(logging.NullHandler())  # it logs what it also raises


@contextmanager
def remote_files(url: str) -> Iterator[list[Offer]]:
    if not (address := _ADDRESS.fullmatch(url)) or (address["scheme"] == "s3" and address["user"]):
        raise InputError(
            "it is not like s3://bucket/folder/*.csv, sftp://user@host/folder/*.csv or "
            "postgresql://user@host/name. Percent-encode any @ or / in a password."
        )
    place, path = address["place"], address["path"]
    if address["scheme"] == "s3":
        yield _offers(_s3(), place + path, "s3://")
        return
    with closing(paramiko.SSHClient()) as client:
        yield _offers(_sftp(client, address), path, f"sftp://{place}")


def _offers(system: Any, pattern: str, prefix: str) -> list[Offer]:
    folder = fixed_folder(pattern)
    depth = math.inf if "**" in pattern else len(PurePosixPath(pattern).relative_to(folder).parts)
    matches = re.compile(glob_translate(pattern)).match
    offers = []
    for listed in _files_in(system, str(folder), depth):
        if matches(name := listed["name"]):
            info = system.info(name) if listed["type"] == "link" else listed
            modified = (info.get("mtime") or info["LastModified"]).timestamp()
            version = info["size"], modified, info.get("ETag")
            offers.append(Offer(modified, prefix + name, version, partial(_download, system, name)))
    return offers


def _files_in(system: Any, folder: str, depth: float) -> Iterator[dict[str, Any]]:
    """fsspec's glob and find take a folder that they failed to list for an empty one."""
    try:
        entries = system.ls(folder, detail=True)
    except FileNotFoundError:
        if not isinstance(system, S3FileSystem):
            raise
        entries = []  # a folder in S3 comes into being with its first file
        system.call_s3("list_objects_v2", Bucket=folder.partition("/")[0], MaxKeys=1)
    for entry in entries:
        if entry["type"] != "directory":
            yield entry
        elif depth > 1 and entry["name"].rstrip("/") != folder:
            yield from _files_in(system, entry["name"], depth - 1)


def _download(system: Any, name: str, path: Path) -> Path:
    system.get_file(name, str(path))
    return path


def _s3() -> Any:
    """The keys, the region and the endpoint come from where the AWS tools look for them."""
    limits = dict.fromkeys(("connect_timeout", "read_timeout"), DEADLINE_SECONDS)
    backing_off = {"retries": {"mode": "standard", "total_max_attempts": S3_ATTEMPTS}}
    system = S3FileSystem(config_kwargs=limits | backing_off, skip_instance_cache=True)
    system.retries = 1  # its own would multiply those, and pass over a plain 500 or 503
    return system


def _sftp(client: paramiko.SSHClient, address: re.Match[str]) -> SFTPFileSystem:
    class Known(SFTPFileSystem):  # type: ignore[misc]
        def _connect(self) -> None:  # fsspec's own reads no known_hosts, and waits for ever
            self.ftp = client.open_sftp()
            self.ftp.get_channel().settimeout(DEADLINE_SECONDS)

    host, port = address["host"].strip("[]"), int(address["port"] or 22)
    client.load_system_host_keys()
    client.set_missing_host_key_policy(_Refuse())
    login = (address[part] and unquote(address[part]) for part in ("user", "password"))
    limits = dict.fromkeys(("timeout", "banner_timeout", "auth_timeout"), DEADLINE_SECONDS)
    try:
        client.connect(host, port, *login, **limits)
    except paramiko.BadHostKeyException as error:
        raise InputError(
            f"the host key of {error.hostname} does not match ~/.ssh/known_hosts: it is now "
            f"{error.key.fingerprint}. Ask the server's owner before you replace it there."
        ) from None
    except paramiko.AuthenticationException:
        raise InputError(
            "the server did not accept the login. Check the user, and the password or the key in "
            "~/.ssh of whoever runs recon sync."
        ) from None
    alarm = threading.Timer(DEADLINE_SECONDS, client.close)  # opening SFTP takes no timeout
    alarm.start()
    try:
        return Known(host, skip_instance_cache=True)
    finally:
        alarm.cancel()


class _Refuse(paramiko.MissingHostKeyPolicy):  # type: ignore[misc]
    def missing_host_key(self, client: object, hostname: str, key: paramiko.PKey) -> None:
        raise InputError(
            f"the host key of {hostname} is unknown ({key.fingerprint}). Check it with the "
            "server's owner, then add it to ~/.ssh/known_hosts by connecting once with sftp."
        )
