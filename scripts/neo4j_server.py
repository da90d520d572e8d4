"""Run Neo4j Community on loopback with no Docker. Needs Java 17 and Maven; 2026 releases need Java 25.

    uv run scripts/neo4j_server.py start --folder ~/neo4j-scratch --port 7687 --password a-long-password
    uv run scripts/neo4j_server.py stop --folder ~/neo4j-scratch

`start` prints the server's URI once it answers. Each folder is one server, and keeps its data between runs.
"""

from __future__ import annotations

import argparse
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import neo4j
from filelock import FileLock
from platformdirs import user_cache_path

VERSION = "5.26.30"
PATIENCE = 180  # seconds
COPY_DEPENDENCIES = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies"
JAVA_OPTIONS = [
    *("-Xmx1g", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1"),  # small, and quick to start
    *(f"--add-opens=java.base/{package}=ALL-UNNAMED" for package in ("java.nio", "java.io", "sun.nio.ch")),
]
SETTINGS = {
    "server.default_listen_address": "127.0.0.1",
    "server.http.enabled": "false",
    "server.memory.pagecache.size": "128m",
    "dbms.security.auth_enabled": "true",
    "dbms.usage_report.enabled": "false",
    "db.tx_log.preallocate": "false",
}
# These call out and broadcast. Version 5 does not know them, and an unknown setting stops start-up.
SETTINGS_2026 = {"dbms.fleet_manager.enabled": "false", "server.fleet_discovery.enabled": "false"}


def jars(version: str) -> Path:
    """The folder of this release's jars, downloaded on first use."""
    cache = Path(os.environ.get("KG_MEMORY_CACHE_DIR") or user_cache_path("kg_memory")) / "neo4j"
    cache.mkdir(parents=True, exist_ok=True)
    with FileLock(cache / f"{version}.lock"):
        if not (cache / version).exists():
            print(f"Downloading Neo4j {version} into {cache}", file=sys.stderr)
            with tempfile.TemporaryDirectory(dir=cache) as scratch:
                pom, into = shutil.copy(Path(__file__).with_name("neo4j-pom.xml"), scratch), Path(scratch, "jars")
                options = [f"-Dneo4j.version={version}", "-DincludeScope=runtime", f"-DoutputDirectory={into}"]
                command = [program("mvn"), "-B", "-q", "-f", pom, COPY_DEPENDENCIES, *options]
                if subprocess.run(command, stdout=sys.stderr).returncode:
                    sys.exit(f"Maven could not download Neo4j {version}.")
                into.rename(cache / version)
    return cache / version


def program(name: str) -> str:
    java_home = os.environ.get("JAVA_HOME")
    found = (java_home and shutil.which(name, path=Path(java_home, "bin"))) or shutil.which(name)
    return found or sys.exit(f"{name} is not installed. Install Java 17 and Maven, or use `docker compose up`.")


def start(folder: Path, port: int, password: str, version: str) -> str:
    if len(password) < 8:
        sys.exit("Neo4j needs a password of at least 8 characters: pass --password or set KG_MEMORY_NEO4J_PASSWORD.")
    if running(folder):
        sys.exit(f"A server is already running in {folder}.")
    classpath, port, old = jars(version) / "*", free_port(port), version.startswith("5.")
    settings = {**SETTINGS, **({} if old else SETTINGS_2026), "server.bolt.listen_address": f"127.0.0.1:{port}"}
    settings["server.bolt.advertised_address"] = settings["server.bolt.listen_address"]
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    (folder / "conf").mkdir(exist_ok=True)
    (folder / "conf/neo4j.conf").write_text("".join(f"{name}={value}\n" for name, value in settings.items()))
    main = "org.neo4j.server.CommunityEntryPoint" if old else "org.neo4j.server.Neo4jCommunity"
    places = ["--console-mode", f"--home-dir={folder}", f"--config-dir={folder / 'conf'}"]
    with (folder / "console.log").open("wb") as log:
        command = [program("java"), *JAVA_OPTIONS, "-cp", str(classpath), main, *places]
        server = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, start_new_session=True)
    (folder / "pid").write_text(str(server.pid))
    uri = f"bolt://127.0.0.1:{port}"
    try:
        deadline = time.monotonic() + PATIENCE
        while "Started." not in (said := (folder / "console.log").read_text("utf-8", "replace")):
            if server.poll() is not None or time.monotonic() > deadline:
                sys.exit(f"Neo4j did not start:\n{said[-3000:]}")
            time.sleep(0.2)
        set_password(uri, password)
    except BaseException:
        server.kill()
        raise
    return uri


def free_port(port: int) -> int:
    try:
        with socket.create_server(("127.0.0.1", port)) as probe:
            return int(probe.getsockname()[1])
    except OSError as error:
        sys.exit(f"Cannot listen on port {port}: {error.strerror}.")


def set_password(uri: str, password: str) -> None:
    """Replace a new server's factory password. A folder that has run before keeps the one that it has."""
    try:
        with neo4j.GraphDatabase.driver(uri, auth=("neo4j", "neo4j")) as driver:
            driver.execute_query("ALTER CURRENT USER SET PASSWORD FROM 'neo4j' TO $to", to=password, database_="system")
    except neo4j.exceptions.AuthError:
        pass


def running(folder: Path) -> int | None:
    """The id of this folder's server process. An id that has passed to another program does not count."""
    if not (folder / "pid").exists():
        return None
    pid = (folder / "pid").read_text()
    command = subprocess.run(["ps", "-ww", "-o", "args=", "-p", pid], capture_output=True, text=True).stdout
    return int(pid) if f"--home-dir={folder} " in command else None


def stop(folder: Path, kill: bool) -> None:
    if pid := running(folder):
        os.kill(pid, signal.SIGKILL if kill else signal.SIGTERM)
        deadline = time.monotonic() + PATIENCE
        while running(folder):
            if time.monotonic() > deadline:
                sys.exit(f"Process {pid} has not stopped. Try --kill.")
            time.sleep(0.1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("action", choices=["start", "stop"])
    parser.add_argument("--folder", type=Path, required=True, help="where this server keeps its data and logs")
    parser.add_argument("--port", type=int, default=0, help="the Bolt port; by default a free one")
    parser.add_argument("--password", default=os.environ.get("KG_MEMORY_NEO4J_PASSWORD", ""), help="for a new folder")
    parser.add_argument("--version", default=VERSION, help=f"the Neo4j release; by default {VERSION}")
    parser.add_argument("--kill", action="store_true", help="stop at once, as a crash would")
    args = parser.parse_args()
    if args.action == "start":
        print(start(args.folder.resolve(), args.port, args.password, args.version))
    else:
        stop(args.folder.resolve(), args.kill)


if __name__ == "__main__":
    main()
