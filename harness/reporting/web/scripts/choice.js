// How a step's action was chosen: the candidates, the judge's verdicts and the prompts.

const badge = (step, index) => h(`span.badge.${index === step.pick ? "picked" : ""}`, `${index + 1}`);

function candidatesCard(step) {
  const samples = step.candidates.reduce((sum, { votes }) => sum + votes, 0);
  const scores = step.candidates.map(({ score }) => score ?? 0);
  const [low, high] = [Math.min(0, ...scores), Math.max(1, ...scores)];
  const rows = step.candidates.map(({ description, votes, score, reasoning, prediction }, index) =>
    h(
      `.part.candidate.${index === step.pick ? "picked" : ""}`,
      badge(step, index),
      h("code", description),
      score == null ? h("span") : h(".amount.score", `score ${+score.toFixed(2)}`, meter((score - low) / (high - low))),
      h(".amount.votes", counted(votes, "vote"), meter(votes / samples)),
      reasoning && h("p.muted", reasoning),
      prediction && h("p.prediction", `→ ${prediction}`),
    ),
  );
  const unusable = step.rejections.map(({ reply, reason }) => [h("p.problem", reason), h("pre.text", reply)]);
  return card(
    { title: "Candidates", aside: howChosen(step) },
    rows,
    unusable.length > 0 &&
      h("details.part", { open: step.pick == null }, h("summary", `Unusable replies: ${unusable.length}`), unusable),
  );
}

function howChosen(step) {
  if (step.pick == null) return "no usable reply";
  if (step.candidates.length === 1) return "only one";
  if (chosenAt(step).score == null) return "chosen by vote, without ranking";
  return step.pick === 0 ? "the ranker agrees with the vote" : "the ranker overrules the vote";
}

function bracketCard(step) {
  const rounds = [...Map.groupBy(step.comparisons, ({ round }) => round).values()];
  const columns = rounds.map((comparisons, number) =>
    h(
      ".round",
      rounds.length > 1 && h("h4", number === rounds.length - 1 ? "Final" : `Round ${number + 1}`),
      h(".matches", comparisons.map((comparison) => match(step, comparison))),
    ),
  );
  const aside = "in the order that the judge saw them";
  return rounds.length > 0 && card({ title: "Bracket", aside }, h(".part.bracket", columns));
}

function match(step, { shown, shares, reply }) {
  const entrants = shown.map((index, position) =>
    h(
      `.entrant.${shares && shares[position] === Math.max(...shares) ? "won" : ""}`,
      badge(step, index),
      h("code", { title: step.candidates[index].description }, step.candidates[index].description),
      shares && `${Math.round(100 * shares[position])}%`,
    ),
  );
  return h(
    ".match",
    entrants,
    !shares && h(".part.problem", "The verdict was unreadable, so the vote decided."),
    reply && h("details.part", h("summary.muted", "The judge's reply"), h("pre", reply)),
  );
}

function promptsCard({ prompts = [] }) {
  let lines = [];
  const parts = prompts.map(({ role, shared, rest, replies }) => {
    lines = [...lines.slice(0, shared), ...rest.split("\n")];
    const distinct = [...Map.groupBy(replies, (reply) => reply)];
    return h(
      "details.part",
      h("summary", h("b", role), h("span.muted", counted(lines.length, "line"))),
      h("pre.text.prompt", lines.join("\n")),
      distinct.map(([reply, same]) => [
        h("h4", same.length > 1 ? `Reply, ${same.length} times` : "Reply"),
        h("pre.text", reply),
      ]),
    );
  });
  return parts.length > 0 && card({ title: "Prompts", aside: counted(parts.length, "prompt"), open: false }, parts);
}
