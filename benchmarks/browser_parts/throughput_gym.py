"""One BrowserGym process of `benchmarks/throughput.py`. Plays until it is killed, printing each reward."""

import json
import logging
import os
import re
import sys
from itertools import count
from urllib.request import ProxyHandler, Request, build_opener

from browsergym.core.env import BrowserEnv
from browsergym.core.task import OpenEndedTask
from browsergym.utils.obs import flatten_axtree_to_str
from gym_player import WAITS_OFF, task_of, use_chromium
from jobs import Episode

MAX_STEPS = 5


def ask(model_url: str, prompt: str) -> str:
    body = {"model": "scripted", "messages": [{"role": "user", "content": prompt}]}
    request = Request(f"{model_url}/v1/chat/completions", json.dumps(body).encode())
    with build_opener(ProxyHandler({})).open(request) as reply:
        return re.search("<action>(.*)</action>", json.load(reply)["choices"][0]["message"]["content"])[1]


def play(model_url: str, pages: list[str]) -> None:
    env = BrowserEnv(OpenEndedTask, **WAITS_OFF)
    for seed in count(os.getpid()):
        env.task_entrypoint, env.task_kwargs = task_of(
            Episode(url=pages[seed % len(pages)], miniwob_seed=seed)
        )
        seen, _ = env.reset(seed=seed)
        steps, done = [], False
        while not done and len(steps) < MAX_STEPS:
            page = flatten_axtree_to_str(seen["axtree_object"])
            steps.append(ask(model_url, "\n".join(["# Goal", seen["goal"], *steps, "# Current page", page])))
            seen, reward, done, *_ = env.step(steps[-1])
        print(f"reward={reward:g}", flush=True)


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    chromium, model_url, *pages = sys.argv[1:]
    use_chromium(chromium)
    play(model_url, pages)
