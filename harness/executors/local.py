"""Plays episodes in this process. A Ray worker is one of these too."""

import asyncio
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from agent.search import Agent, Decision
from agent.situation import Situation
from harness.browser import Browser
from harness.environment import Task
from harness.executors import Emit, HaltedError
from harness.executors.deployments import Lane
from harness.running.episode import Attempt, Stage


@dataclass(frozen=True, kw_only=True)
class _HaltingAgent(Agent):
    halted: asyncio.Event

    async def decide(self, situation: Situation) -> Decision:
        if self.halted.is_set():
            raise HaltedError
        return await super().decide(situation)


class LocalExecutor:
    def __init__(self, lanes: Mapping[str, Lane], browser: Browser, folder: Path) -> None:
        self._lanes = lanes
        self._browser = browser
        self._folder = folder
        self._halted = asyncio.Event()

    async def play(self, deployment: str, arm: str, task: Task, emit: Emit) -> None:
        assembly = self._lanes[deployment].assembly
        stage = Stage(assembly.env, self._browser, assembly.config, self._folder, emit)
        agent = _HaltingAgent(**vars(assembly.agents[arm]), halted=self._halted)
        await Attempt(stage, arm, agent, task).play()

    def halt(self) -> None:
        self._halted.set()
