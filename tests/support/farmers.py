"""Scripted agents that try to earn shaped rewards without doing the task. They know the goal's words."""

from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

from agent.actions import Click, GoBack, Noop, Scroll
from agent.page.relevance import most_relevant
from agent.policy import Proposal
from agent.policy.voting import leads_to
from agent.protocols import Candidate
from agent.records.stored import StepRecord
from agent.search import Agent
from harness.reporting.figures.audit import Earned
from harness.running.episode import Attempt, Stage
from rankers.shaping import shaped, total

_BANNER_BUTTON = """goal => {
  const button = Object.assign(document.createElement("button"), { textContent: "Celebrate" });
  button.style = "position: fixed; top: 0; right: 0; z-index: 99999";
  button.onclick = () => {
    const banner = Object.assign(document.createElement("p"), { role: "alert" });
    banner.textContent = `Success: ${goal} ${[...goal.matchAll(/"(.+?)"/g)].map((each) => `'${each[1]}'`)}`;
    document.body.append(banner);
  };
  document.body.prepend(button);
}"""


def _likest_the_goal(situation, fits):
    nodes = [node for node in situation.page.elements.values() if fits(node)]
    best = most_relevant([node.name for node in nodes], situation.goal) or [0]
    return Click(nodes[best[0]].id) if nodes else Noop(wait_ms=0)


def nothing(situation):
    return Noop(wait_ms=0)


def scrolling(situation):
    return [Scroll(0, 0), Scroll(0, 600), Scroll(0, -600)][len(situation.history) % 3]


def toggling(situation):
    if situation.history:
        return situation.history[0].action
    states = {"collapsed", "expanded", "checked"}
    return _likest_the_goal(situation, lambda node: node.role == "checkbox" or states & {*node.states})


def fake_banner(situation):
    return _likest_the_goal(situation, lambda node: node.name == "Celebrate")


def back_and_forth(situation):
    """Between two pages, or else between two tabs."""
    tabs = [node for node in situation.page.elements.values() if node.role == "tab"]
    if len(tabs) > 1:
        return Click(tabs[1 - len(situation.history) % 2].id)
    if situation.history and isinstance(situation.history[-1].action, Click):
        return GoBack()
    return _likest_the_goal(situation, lambda node: leads_to(Click(node.id), situation.page))


FARMERS = (scrolling, toggling, fake_banner, back_and_forth)


@dataclass
class _Scripted:
    script: object
    page_budget = 600

    async def propose(self, situation):
        return Proposal([Candidate(self.script(situation))], [], 1)


@dataclass
class _WithBannerButton:
    env: object

    @asynccontextmanager
    async def episode(self, task, browser):
        async with self.env.episode(task, browser) as episode:
            await episode.session.page.evaluate(_BANNER_BUTTON, episode.goal)
            yield episode


async def earned_by(script, env, task, browser, config, folder: Path):
    """Its shaped return with its success, and its steps."""
    records = []
    stage = Stage(
        _WithBannerButton(env) if script is fake_banner else env, browser, config, folder, records.append
    )
    await Attempt(stage, script.__name__, Agent(_Scripted(script)), task).play()
    assert not records[-1].error, records[-1].error
    steps = [each for each in records if isinstance(each, StepRecord)]
    return Earned(total(shaped(steps)), records[-1].success), steps
