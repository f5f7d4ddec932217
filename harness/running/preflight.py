"""Checks everything that a run needs before its first episode, and shows the result as one table."""

from rich.console import Console

from agent.concurrency import all_of
from agent.errors import SetupError
from harness.browser import Browser
from harness.config.assembly import Assembly, Loaded
from harness.environment import Check, Preflighted
from harness.reporting.tables import Table, print_table


async def preflight(assembly: Assembly, browser: Browser, console: Console) -> dict[str, str]:
    """Gives each role's model by the name that its server knows it by."""
    models = await all_of(_check(role, model) for role, model in assembly.models.items())
    checks = [
        *models,
        *(await assembly.env.preflight(browser) if isinstance(assembly.env, Preflighted) else ()),
    ]
    # Without agents nothing is answered, and so nothing graded.
    checks = [check for check in checks if assembly.agents or check.subject != "grader"]
    rows = [[check.subject, "ok" if check.passed else "FAILED", check.detail] for check in checks]
    if rows:
        print_table(console, Table("Preflight", ["check", "result", "detail"], rows, text_columns=3))
    if failures := dict.fromkeys(check.detail for check in checks if not check.passed):
        raise SetupError("The run cannot start.\n" + "\n".join(failures))
    return {role: check.detail for role, check in zip(assembly.models, models, strict=True)}


async def _check(role: str, model: Loaded) -> Check:
    try:
        return Check(role, True, await model.check())
    except SetupError as error:
        return Check(role, False, str(error))
