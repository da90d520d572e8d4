"""Schemathesis sends the server what its OpenAPI document allows and what it forbids, and checks each reply."""

import os
import re
import subprocess
import sys
from pathlib import Path

# A schema cannot say which dates exist or which cursors were given out, so some requests that fit it are refused.
CHECKS = ["--checks", "all", "--exclude-checks", "positive_data_acceptance"]


def test_the_server_keeps_to_its_document(shared, tmp_path):
    shared.memory.add("I moved to Paris in 2019. My sister Priya lives in Lisbon.", user_id="maya")
    secret, _ = shared.tokens.create("application")
    (tmp_path / "schemathesis.toml").write_text('[parameters]\nuser_id = "maya"\n')
    seconds = os.environ.get("KG_MEMORY_TEST_FUZZ_SECONDS")
    size = (
        ["--max-time", seconds] if seconds else ["--phases", "examples,fuzzing", "--max-examples", "8", "--seed", "1"]
    )
    command = [sys.executable, "-c", "from schemathesis.cli import schemathesis; schemathesis()", "run"]
    ran = subprocess.run(
        [*command, f"{shared.url}/openapi.json", "--header", f"Authorization: Bearer {secret}", *CHECKS, *size],
        cwd=tmp_path,
        env={**os.environ, "NO_PROXY": "*", "no_proxy": "*"},
        capture_output=True,
        text=True,
    )
    print(ran.stdout)
    assert ran.returncode == 0, ran.stderr
    assert 'route="/v1/recall",status="200"' in shared.client().get("/metrics").text


def test_the_manual_lists_every_route(shared):
    paths = shared.client().get("/openapi.json").json()["paths"]
    manual = (Path(__file__).parents[2] / "docs" / "server.md").read_text(encoding="utf-8")
    listed = set(re.findall(r"^\| `([A-Z]+) (/\S+)` \|", manual, re.MULTILINE))
    assert listed == {(method.upper(), path) for path in paths for method in paths[path]}
