// One step: what the agent saw, and what came of its action.

const LISTINGS = { alerts: "!", changed: "~", appeared: "+", went: "−" };

const blockText = ({ method, url, reason }) => `${method} ${url}: ${reason}`;

function stepView(trace, number) {
  const step = trace.steps[number];
  const after = (trace.steps[number + 1] ?? trace.episode).screenshot;
  const ended = number === trace.steps.length - 1 && trace.episode.stop_reason.replaceAll("_", " ");
  return h(
    ".halves",
    h(".stack", changeCard(step, ended), candidatesCard(step), bracketCard(step), promptsCard(step), requestsCard(step)),
    h(
      ".stack",
      screenshotCard(trace, step.screenshot, { title: "Screenshot", aside: step.url }),
      pageTextCard(step),
      step.diff && screenshotCard(trace, after, { title: "Screenshot after the action", open: false }),
      rewardCard(trace.rewards, number),
      waitsCard(trace, step.step),
    ),
  );
}

function screenshotCard(trace, name, heading) {
  if (!name) return null;
  const missing = h("p.empty", "This screenshot is not in the run's folder.");
  const src = screenshotAddress(trace, name);
  const onclick = () => image.classList.toggle("zoomed");
  const image = h("img", {
    src,
    alt: heading.title,
    onclick,
    onerror: () => image.replaceWith(missing),
  });
  return card(heading, h(".screenshot", src ? image : missing));
}

/** Lines with an element that a candidate acts on carry that candidate's number. */
function pageTextCard(step) {
  const targets = step.candidates.map(({ action }) => action.match(/^(?:click|fill|select_option|hover|press)\('(\w+)'/)?.[1]);
  const lines = step.page.split("\n").map((line) => {
    const badges = targets.flatMap((id, index) => (id && line.includes(`[${id}] `) ? [badge(step, index)] : []));
    return badges.length ? h("mark", line, badges) : `${line}\n`;
  });
  return card({ title: "Page text", aside: "as the policy read it" }, h("pre.part.page-text", lines));
}

function changeCard(step, ended) {
  const chosen = chosenAt(step);
  if (!chosen) return null;
  const problems = [step.error, ...step.safety.map((block) => `Blocked ${blockText(block)}`)];
  return card(
    { title: "What changed", aside: chosen.description },
    h(
      ".change",
      chosen.prediction && h(".part.predicted", h("h4", "Predicted"), h("p.prediction", chosen.prediction)),
      h(
        ".part.real",
        h("h4", "Real"),
        problems.map((problem) => problem && h("p.problem", problem)),
        step.diff && changeLines(step.diff),
        ended && h("p.muted", `The episode ends here: ${ended}.`),
      ),
    ),
    step.result && h("details.part", h("summary.muted", "What the agent was told"), h("pre.text", step.result)),
  );
}

function changeLines(diff) {
  const moves = [
    diff.url != null && `Now at ${diff.url}`,
    diff.title && `Title: ${diff.title}`,
    diff.tabs != null && `Open tabs: ${diff.tabs}`,
    diff.active_tab != null && `Tab ${diff.active_tab} is active`,
    diff.reordered && "The order changed",
    diff.view_moved && "Another part of the page is in view",
  ];
  const listed = Object.entries(LISTINGS).flatMap(([kind, sign]) => {
    const { count, lines } = diff[kind];
    const more = count > lines.length ? [`and ${count - lines.length} more`] : [];
    return [...lines, ...more].map((line) => h(`pre.${kind}`, `${sign} ${line}`));
  });
  const all = [...moves.filter(Boolean).map((move) => h("p", move)), ...listed];
  return all.length ? all : h("p", diff.focus ? `Only the focus moved, to ${diff.focus}.` : "Nothing changed.");
}

function requestsCard({ network }) {
  const lines = network.map(({ method, origin, path, status }) => `${status ?? "---"} ${method} ${origin}${path}`);
  const heading = { title: "Requests", aside: counted(lines.length, "request"), open: false };
  return lines.length > 0 && card(heading, h("pre.part", lines.join("\n")));
}

function rewardCard(rewards, number) {
  const signed = (amount) => `${amount < 0 ? "−" : "+"}${Math.abs(amount).toFixed(2)}`;
  const sum = (steps) => steps.flatMap(Object.values).reduce((total, amount) => total + amount, 0);
  const pills = Object.entries(rewards[number]).map(([component, amount]) =>
    h("span.pill", { style: `--tone: var(--${amount < 0 ? "bad" : "good"})` }, `${component} ${signed(amount)}`),
  );
  const aside = `${signed(sum([rewards[number]]))}, and ${signed(sum(rewards.slice(0, number + 1)))} so far`;
  return card({ title: "Shaped reward", aside }, pills.length > 0 && h(".part.row", pills));
}

function waitsCard(trace, number) {
  const waits = Object.entries(trace.seconds)
    .filter(([, steps]) => number in steps)
    .map(([role, steps]) => ({ role, seconds: steps[number], style: `--colour: var(--${role})` }));
  const bar = waits.map(({ seconds, style }) => h("i", { style: `${style}; flex: ${1000 * seconds}` }));
  const legend = waits.map(({ role, seconds, style }) =>
    h("span", { style }, `${role} ${seconds == null ? "from the cache" : `${seconds.toFixed(2)} s`}`),
  );
  return waits.length > 0 && card({ title: "Time" }, h(".part", h(".waits", bar), h(".legend", legend)));
}

function endingView(trace) {
  const { episode, usage } = trace;
  const known = (amount) => amount?.toLocaleString("en") ?? "unknown";
  const blocks = [...trace.steps, episode].flatMap(({ safety }) => safety);
  const evidence = episode.score?.evidence;
  const ending = facts({
    "Stopped by": episode.stop_reason.replaceAll("_", " "),
    Answer: episode.stop_action && h("code", episode.stop_action),
    Score: episode.score && `${episode.score.value}`,
    Error: episode.error && h("pre.problem", episode.error),
    Flags: [...episode.flags, ...(episode.score?.flags ?? [])].join("; "),
    Blocked: blocks.length > 0 && blocks.map((block) => h("p.problem", blockText(block))),
    Steps: `${episode.steps}`,
    "Prompt tokens": `${known(usage.prompt_tokens)} (${known(usage.cached_tokens)} cached)`,
    "Completion tokens": known(usage.completion_tokens),
    Cost: usage.cost == null ? "unknown" : `$${usage.cost.toFixed(4)}`,
  });
  return h(
    ".halves",
    h(
      ".stack",
      card({ title: "Ending" }, h(".part", ending)),
      evidence && card({ title: "What the score rests on" }, h("pre.part", JSON.stringify(evidence, null, 2))),
    ),
    h(".stack", screenshotCard(trace, episode.screenshot, { title: "Last page" })),
  );
}
