"""Go-Browse's raw rows (Gandhi and Neubig): one step each, with the page before its action."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from pydantic import AliasPath, BaseModel, Field

from agent.experience import Trajectory
from harness.learning.sources.lines import rows
from harness.learning.sources.steps import Step, trajectories


class _Row(BaseModel):
    domain: str | None = Field(None, validation_alias=AliasPath("graph_data", "domain"))
    root_url: str = Field("", validation_alias=AliasPath("graph_data", "root_url"))
    trajectory: int = Field(validation_alias=AliasPath("traj_data", "traj_num"))
    goal: str = Field(validation_alias=AliasPath("traj_data", "goal"))
    success: bool | None = Field(None, validation_alias=AliasPath("traj_data", "success"))
    number: int = Field(validation_alias=AliasPath("step_data", "step_number"))
    tree: str = Field(validation_alias=AliasPath("step_data", "obs", "axtree_txt"))
    action: str | None = Field(validation_alias=AliasPath("step_data", "parsed_action"))
    reply: str | None = Field(None, validation_alias=AliasPath("step_data", "action"))
    last_reply: str | None = Field(None, validation_alias=AliasPath("step_data", "obs", "last_action"))
    is_prefix: bool | None = Field(None, validation_alias=AliasPath("step_data", "misc", "is_prefix_step"))

    def step(self) -> Step:
        return Step(
            # Each export counts its trajectories from 0.
            task=f"{self.domain or 'go-browse'}-{self.trajectory}",
            goal=self.goal,
            number=self.number,
            tree=self.tree,
            action=self.action or "",
            site=self.domain or "",
            home=self.root_url,
            success=self.success,
            # A prefix is spliced together from other episodes, so its next row may follow another action.
            sent=(self.reply or "") if self.is_prefix else "",
            received=self.last_reply or "",
        )


def read_go_browse(path: Path, skipped: Counter[str]) -> Iterator[Trajectory]:
    """Steps that cannot be used are counted in `skipped`, by reason."""
    return trajectories((row.step() for row in rows(path, _Row)), skipped)
