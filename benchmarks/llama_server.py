"""Runs the three arms through `models=openai` on a real llama-server, and compares the token totals.

llama-server -m SmolLM2-360M-Instruct.gguf --port 8080 -np 4 -c 16384 --metrics
python benchmarks/llama_server.py http://127.0.0.1:8080 [key=value ...]
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import httpx2

SMALL_RUN = [
    "+env=miniwob",
    "models=openai",
    "env.split=validation",
    "env.tasks=[click-button,enter-text]",
    "max_steps=2",
    "policy.samples=8",
]


def server_counts(url):
    """The prompt tokens that it has computed, which leaves out cached ones, and the tokens generated."""
    metrics = httpx2.get(f"{url}/metrics").raise_for_status().text
    names = ("prompt_tokens_total", "tokens_predicted_total")
    return [round(float(re.search(rf"^llamacpp:{name} (\S+)", metrics, re.MULTILINE)[1])) for name in names]


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("url")
    parser.add_argument("overrides", nargs="*", metavar="key=value")
    arguments = parser.parse_args()
    url = arguments.url.rstrip("/")
    before = server_counts(url)
    with tempfile.TemporaryDirectory() as out:
        command = [sys.executable, "-m", "harness.run", *SMALL_RUN, *arguments.overrides, f"out={out}"]
        subprocess.run(command, env=os.environ | {"OPENAI_BASE_URL": f"{url}/v1"}, check=True)
        arms = json.loads(Path(out, "summary.json").read_bytes())["arms"].values()
    theirs = [after - earlier for after, earlier in zip(server_counts(url), before, strict=True)]
    ours = [
        sum(arm["prompt_tokens"] - arm["cached_tokens"] for arm in arms),
        sum(arm["completion_tokens"] for arm in arms),
    ]
    for name, mine, its in zip(("Uncached prompt", "Completion"), ours, theirs, strict=True):
        print(f"{name} tokens: {mine:,} in summary.json, {its:,} by the server")
    sys.exit(ours != theirs)


if __name__ == "__main__":
    main()
