"""Real servers on loopback, each in a temporary folder of its own."""

import os
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import sqlalchemy as sa

PASSWORD = "s3cret-" + secrets.token_hex(4)
_OWNER = {"user": "nobody"} if os.geteuid() == 0 else {}  # database servers refuse to run as root


class Missing(Exception):
    pass


def program(name):
    places = [
        os.environ["PATH"],
        "/usr/sbin",
        *map(str, sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)),
    ]
    if found := shutil.which(name, path=os.pathsep.join(places)):
        return found
    raise Missing(f"{name} is not installed")


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while True:
        with suppress(OSError, sa.exc.DBAPIError):
            if result := condition():
                return result
        if time.monotonic() > deadline:
            raise TimeoutError(condition)
        time.sleep(0.1)


def listening(port):
    socket.create_connection(("127.0.0.1", port)).close()
    return True


@contextmanager
def process(command, log=os.devnull, **options):
    with Path(log).open("ab") as output:
        started = subprocess.Popen(
            list(map(str, command)), stdout=output, stderr=output, start_new_session=True, **options
        )
    try:
        yield started
    finally:
        kill(started)


def kill(started):
    with suppress(ProcessLookupError):
        os.killpg(started.pid, signal.SIGKILL)
    started.wait()


@contextmanager
def _folder():
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        if _OWNER:
            shutil.chown(folder, _OWNER["user"])
        yield Path(folder)


class Server:
    def __init__(self, scheme, driver, user, port, database=""):
        self.base = f"{scheme}://{user}:{PASSWORD}@127.0.0.1:{port}"
        url = f"{scheme}+{driver}://{user}:{PASSWORD}@127.0.0.1:{port}/{database}"
        self.admin = sa.create_engine(url, isolation_level="AUTOCOMMIT", poolclass=sa.NullPool)
        wait_for(lambda: self.admin.connect().close() or True)

    def new_database(self):
        name = f"db_{secrets.token_hex(6)}"
        with self.admin.connect() as connection:
            connection.exec_driver_sql(f"CREATE DATABASE {name}")
        return f"{self.base}/{name}"


@contextmanager
def postgres():
    with _folder() as folder:
        port, data = free_port(), folder / "data"
        (folder / "password").write_text(PASSWORD)
        setup = [
            program("initdb"),
            "-D",
            data,
            "-U",
            "tester",
            "-A",
            "scram-sha-256",
            "--pwfile",
            folder / "password",
            "-E",
            "UTF8",
            "-N",
        ]
        subprocess.run(setup, check=True, capture_output=True, cwd=folder, **_OWNER)
        with process(
            [program("postgres"), "-D", data, "-h", "127.0.0.1", "-p", port, "-k", folder, "-F"], cwd=folder, **_OWNER
        ) as started:
            try:
                yield Server("postgresql", "psycopg", "tester", port, "postgres")
            finally:
                started.send_signal(signal.SIGQUIT)  # its children have sessions of their own
                started.wait()


@contextmanager
def mariadb():
    with _folder() as folder:
        port, data = free_port(), f"--datadir={folder / 'data'}"
        (folder / "init.sql").write_text(
            f"CREATE USER tester@'127.0.0.1' IDENTIFIED BY '{PASSWORD}';\nGRANT ALL ON *.* TO tester@'127.0.0.1';\n"
        )
        subprocess.run(
            [program("mariadb-install-db"), "--no-defaults", data],
            check=True,
            capture_output=True,
            cwd=folder,
            **_OWNER,
        )
        places = (
            f"--port={port}",
            "--bind-address=127.0.0.1",
            f"--socket={folder / 'socket'}",
            f"--init-file={folder / 'init.sql'}",
        )
        with process(
            [program("mariadbd"), "--no-defaults", "--skip-name-resolve", data, *places], cwd=folder, **_OWNER
        ):
            yield Server("mysql", "pymysql", "tester", port)


@contextmanager
def s3():
    """Yields the environment that reaches it. It has the bucket `bucket`."""
    import s3fs

    port = free_port()
    with process([sys.executable, "-m", "moto.server", "-H", "127.0.0.1", "-p", port]):
        wait_for(lambda: listening(port))
        url = f"http://127.0.0.1:{port}"
        s3fs.S3FileSystem(key="test", secret="test", endpoint_url=url).mkdir("bucket")
        yield {
            "AWS_ENDPOINT_URL": url,
            "AWS_ACCESS_KEY_ID": "test",
            "AWS_SECRET_ACCESS_KEY": "test",
            "AWS_EC2_METADATA_DISABLED": "true",
        }
