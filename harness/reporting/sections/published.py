"""Others' figures on WebArena-Lite, beside ours."""

from harness.reporting.figures.study import Study
from harness.reporting.tables import Table

_DWM = "another harness: Discriminative World Models, arXiv 2609.02885"
_WEBARBITER = "another harness: WebArbiter, arXiv 2601.21872"
_SURFPRM = "another harness: SurfPRM, arXiv 2609.32351"
_BY_SITE = "mean of 5 sites"
_PUBLISHED = [
    ("ReAct", _DWM, "165", 13.94),
    ("Best-of-5", _DWM, "165", 21.82),
    ("Best-of-5 with predicted states", _DWM, "165", 28.48),
    ("No search", _WEBARBITER, _BY_SITE, 31.90),
    ("Search with WebArbiter-7B", _WEBARBITER, _BY_SITE, 47.01),
    ("Search with SurfPRM", _SURFPRM, _BY_SITE, 46.11),
]
_CAUTION = (
    "The published figures come from other harnesses, with other prompts, page text and graders. The same "
    "policy without search scores 13.9% in one and 31.9% in another, so compare gains, and only within one."
)


def published_table(study: Study) -> Table:
    ours = [
        [
            arm.label,
            "this harness",
            arm.summary.models.get("policy", "none"),
            str(len(arm.played)),
            f"{rate:.1%}",
        ]
        for arm in study.arms
        if arm.run.manifest.env == "webarena_lite" and (rate := arm.summary.success_rate) is not None
    ]
    theirs = [[system, source, "GPT-4o", tasks, f"{rate:.1f}%"] for system, source, tasks, rate in _PUBLISHED]
    columns = ["system", "measured in", "policy", "tasks", "success"]
    return Table("Beside the published figures", columns, ours and ours + theirs, 3, [_CAUTION])
