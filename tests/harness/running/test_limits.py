import pytest

from agent.errors import SetupError
from agent.records.stored import EpisodeRecord
from harness.running.store import RunFolder
from tests.support.model_server import failure, role_of
from tests.support.runs import run_to_text, summary_of
from tests.support.shop import task_of

DOLLAR_A_CALL = "models.policy.price={prompt: 0, completion: 1000000}"
"""Each of the script's replies is one token."""


async def test_a_dollar_limit_holds_over_sittings_and_a_run_that_ends_on_it_is_finished(open_shop):
    shop = await open_shop(["Mug", "Mug"])
    line = [*shop.line, DOLLAR_A_CALL, "concurrency=1"]
    for _ in range(2):
        with pytest.raises(SetupError, match=r"limits\.run_dollars, at \$3\.00"):
            await run_to_text(*line, "limits.run_dollars=3")
        assert shop.tasks_asked() == ["0", "0", "1"]
    for _ in range(2):
        await run_to_text(*line, "limits.run_dollars=5")
        assert shop.tasks_asked(3) == ["1", "1"]
    summary = summary_of(shop.out)
    assert (summary["arms"]["react"]["cost"], summary["overhead"]["cost"]) == (4, 1)


async def test_a_token_limit_is_passed_by_no_more_than_the_steps_under_way(open_shop):
    shop = await open_shop(["Mug"] * 6)
    with pytest.raises(SetupError, match=r"limits\.run_tokens"):
        await run_to_text(*shop.line, "concurrency=3", "limits.run_tokens=1")
    assert 1 <= len(shop.model.requests) <= 3
    assert summary_of(shop.out)["overhead"]["prompt_tokens"] == shop.model.prompt_tokens


async def test_a_time_limit_stops_a_call_that_hangs(open_shop):
    shop = await open_shop(["Mug"])
    shop.hang_from(0)
    with pytest.raises(SetupError, match=r"limits\.run_seconds"):
        await run_to_text(*shop.line, "limits.run_seconds=0.5")
    assert RunFolder(shop.out).episodes() == []


async def test_an_episode_at_its_dollar_limit_is_scored_and_an_unknown_price_is_refused(open_shop):
    shop = await open_shop(["Mug"])
    with pytest.raises(SetupError, match=r"models\.policy\.price\.prompt"):
        await run_to_text(*shop.line, "limits.episode_dollars=1")
    await run_to_text(*shop.line, "limits.episode_dollars=1", DOLLAR_A_CALL)
    [episode] = RunFolder(shop.out).episodes()
    assert (episode.stop_reason, episode.steps, episode.score.value) == ("budget", 1, 0)


async def test_a_failing_run_stops_early_and_its_broken_tasks_do_not_bar_the_resume(open_shop):
    shop = await open_shop(["Mug"] * 3)

    async def refuse_two_tasks(body):
        return failure(400, "flagged") if task_of(body) != "2" else None

    shop.interfere = refuse_two_tasks
    line = [*shop.line, "concurrency=1", "limits.errors_in_a_row=2"]
    with pytest.raises(SetupError, match=r"2 episodes in a row .* in the model: .*flagged"):
        await run_to_text(*line)
    assert shop.tasks_asked() == ["0", "1"]
    await run_to_text(*line)
    assert [episode.success for episode in RunFolder(shop.out).read(EpisodeRecord)] == [False] * 4 + [True]


async def test_one_broken_arm_stops_the_run(open_shop):
    shop = await open_shop(["Mug"] * 3)

    async def refuse_the_ranker(body):
        return failure(400, "no") if role_of(body) == "ranker" else None

    shop.interfere = refuse_the_ranker
    with pytest.raises(SetupError, match="2 episodes of bo5 in a row"):
        await run_to_text(*shop.line, "arms=[bo5,react]", "concurrency=1", "limits.errors_in_a_row=2")


async def test_rate_limits_fail_no_episode_and_use_up_none_of_its_attempts(open_shop):
    shop = await open_shop(["Mug"])

    async def limit_twice(body):
        return failure(429, "slow down", {"retry-after-ms": "10"}) if len(shop.model.requests) < 3 else None

    shop.interfere = limit_twice
    await run_to_text(*shop.line, "models.policy.attempts=1")
    assert [episode.success for episode in RunFolder(shop.out).read(EpisodeRecord)] == [True]
