"""A report's tables, in their order."""

from collections.abc import Mapping, Sequence

from harness.reporting.figures.study import Study
from harness.reporting.sections import effort, endings, results, rewards, setup, success
from harness.reporting.sections.published import published_table
from harness.reporting.tables import Table

TASKS = "Tasks"
Sections = Mapping[str, Sequence[Table]]


def sections_of(study: Study) -> Sections:
    """By heading. What has nothing to say is left out."""
    sections = {
        "Results": [
            endings.answers_table(study),
            results.results_table(study),
            success.pairs_table(study),
            success.sites_table(study),
            success.labels_table(study),
            published_table(study),
            success.flips_table(study),
        ],
        "Time and cost": [
            effort.cost_table(study),
            effort.roles_table(study),
            effort.steps_table(study),
        ],
        "What went wrong": [
            endings.stops_table(study),
            endings.errors_table(study),
            endings.safety_table(study),
            endings.flags_table(study),
        ],
        "Rewards": [rewards.alarms_table(study), rewards.rewards_table(study)],
        "Set-up": [setup.models_table(study), setup.differences_table(study)],
        TASKS: [endings.tasks_table(study)],
    }
    filled = {heading: [table for table in tables if table.rows] for heading, tables in sections.items()}
    return {heading: tables for heading, tables in filled.items() if tables}
