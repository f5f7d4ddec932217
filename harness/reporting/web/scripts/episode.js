// One task in one arm, or in two side by side.

/** The episodes of `task` that the place means: one, or two to compare. */
function episodesAt(task, place) {
  const inArm = (episodes, arm) => episodes.find((episode) => episode.arm === arm);
  const matching = matchingEpisodes(task, place);
  const others = matching.filter((episode) => episode.arm !== place.vs);
  const first = inArm(task.episodes, place.arm) ?? others.at(-1) ?? matching.at(-1) ?? task.episodes[0];
  const second = inArm(task.episodes, place.vs);
  return second && second !== first ? [first, second] : [first];
}

/** `shown` has each episode with its trace. Steps count from 0, and the one after the last is the ending. */
function episodeView({ task, shown, step, parting, last, pair }) {
  const [first, second] = shown;
  const tabs = task.episodes.map(({ arm, outcome }) => {
    const href = linkTo({ task: task.name, arm, vs: arm === second?.arm ? first.arm : second?.arm, step: "" });
    return h("a.tab", { href, "aria-current": arm === first.arm }, armName(arm), outcomePill(outcome));
  });
  const rivals = task.episodes.filter(({ arm }) => arm !== first.arm);
  const onchange = ({ target }) => moveTo({ task: task.name, arm: first.arm, vs: target.value, step: "" });
  const compare = h(
    "select.end",
    { onchange, "aria-label": "Compare with" },
    h("option", { value: "" }, second ? "Stop comparing" : "Compare with…"),
    rivals.map(({ arm }) => h("option", { value: arm, selected: arm === second?.arm }, `Beside ${arm}`)),
  );
  const parted = parting < 0 ? "The two arms take the same actions" : `The arms part at step ${parting + 1}`;
  return [
    h(
      "header",
      h(".row", h("small.muted", caption(task)), second && h("span.pill.end", parted)),
      h("h2", first.episode.goal || task.goal),
      h(".row", tabs, rivals.length > 0 && compare),
      pair && labellingBar(pair),
    ),
    h(
      "nav.timeline",
      { "aria-label": "Steps", style: `grid-template-columns: repeat(${last + 2}, max-content)` },
      shown.map((trace, side) => timeline(trace, step, parting, (at) => pair && (at < pair.start || at >= pair.ends[side]))),
    ),
    h(".panes", shown.map((trace) => pane(trace, step))),
  ];
}

function timeline(trace, current, parting, isAside) {
  const link = (at, classes, attributes, ...content) =>
    h(
      `a.${classes}.${at === parting ? "parting" : ""}.${isAside(at) ? "aside" : ""}`,
      { href: linkTo({ step: at + 1 }), "aria-current": at === Math.min(current, trace.steps.length), ...attributes },
      ...content,
    );
  const steps = trace.steps.map((step, at) => {
    const chosen = chosenAt(step);
    const faulty = !chosen || step.error || step.safety.length;
    const verb = chosen?.action.split("(")[0] ?? "no action";
    return link(at, faulty ? "faulty" : "", { title: chosen?.description }, h("b", `${at + 1}`), verb);
  });
  return [armName(trace.arm), ...steps, link(steps.length, "", { "data-outcome": trace.outcome }, trace.outcome)];
}

function pane(trace, step) {
  const { models } = INDEX.arms.find(({ label }) => label === trace.arm);
  const stored = trace.steps.length;
  const position = step < stored ? `step ${step + 1} of ${stored}` : `after ${counted(stored, "step")}`;
  return h(
    "article.pane",
    { "data-arm": trace.arm },
    h(
      "header",
      h(".row", armName(trace.arm), h("span.muted.position", position)),
      h("small", Object.entries(models).map(([role, model]) => `${role}: ${model}`).join(" · ")),
      stored < trace.episode.steps && h("p.problem", `Only ${stored} of its ${trace.episode.steps} steps are stored.`),
    ),
    step < stored ? stepView(trace, step) : endingView(trace),
  );
}
