from dataclasses import replace

import pytest

from agent.actions import Answer, Goto, Infeasible
from agent.page import render
from benchmarks.gitea_solutions import try_task
from harness.envs.gitea.environment import Gitea
from harness.envs.gitea.tasks.catalogue import catalogue
from harness.envs.gitea.tasks.draft import DONE


@pytest.fixture(scope="module")
async def gitea(browser, state):
    environment = Gitea()
    async with environment.open(browser, seed=0):
        yield environment


async def play(solution, session):
    return [page async for page, _ in solution.play(session)]


@pytest.mark.parametrize(
    "task", ["wiki_fact.2", "filter_by_label.2", "close_milestone.2", "missing_release_title.2"]
)
async def test_the_reference_solution_passes_and_doing_nothing_or_a_sibling_does_not(gitea, browser, task):
    trial = await try_task(gitea, catalogue()[task].task, browser)
    assert trial.sound, trial


async def test_typing_is_not_enough_and_a_second_issue_is_too_much(gitea, browser):
    entry = catalogue()["create_issue.2"]
    unsent = replace(entry.solution, steps=entry.solution.steps[:-1])
    async with gitea.episode(entry.task, browser) as episode:
        scores = []
        for solution in (unsent, entry.solution, entry.solution):
            await episode.session.open(episode.spec.start_url)
            await play(solution, episode.session)
            scores.append((await episode.score(DONE)).value)
    assert scores == [0, 1, 0]


async def test_a_page_passes_with_any_query_but_a_longer_path_does_not(gitea, browser):
    entry = catalogue()["open_team.2"]
    async with gitea.episode(entry.task, browser) as episode:
        team = episode.spec.start_url + episode.spec.eval.program_html[0].required_contents.exact_match[1:]
        scores = []
        for url in (team, f"{team}/?a=b#c", f"{team}/repositories"):
            assert (await episode.session.act(Goto(url))).error is None
            scores.append((await episode.score(DONE)).value)
    assert scores == [1, 1, 0]


async def test_two_episodes_read_the_same_and_only_the_one_answer_passes(gitea, browser):
    entry = catalogue()["issue_author.2"]
    right = entry.solution.stop.text
    async with gitea.episode(entry.task, browser) as first, gitea.episode(entry.task, browser) as second:
        assert render(await first.session.observe()) == render(await second.session.observe())
        stops = [Answer(right.upper()), Answer(f"{right} or pilot"), Infeasible(right), None]
        assert [(await first.score(stop)).value for stop in stops] == [1, 0, 0, 0]
