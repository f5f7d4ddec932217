// A person's labels for pairs of segments. The browser keeps them until they are saved as a file.

const ANSWERS = [
  { key: "1", better: "first", words: "Left" },
  { key: "0", better: "tie", words: "Tie" },
  { key: "2", better: "second", words: "Right" },
];

const labelOf = (pair) => localStorage.getItem(`forelook label ${pair.id}`);

function pairAt(task, shown) {
  const inView = (pair) => pair.task === task.name && pair.arms.every((arm, side) => arm === shown[side]?.arm);
  return INDEX.pairs.find(inView);
}

/** The first one without a label, from that place on. */
function showPair(from) {
  const pair = [...INDEX.pairs.slice(from), ...INDEX.pairs].find((each) => !labelOf(each)) ?? INDEX.pairs[from];
  const place = pair ? { task: pair.task, arm: pair.arms[0], vs: pair.arms[1], step: pair.start + 1 } : {};
  location.replace(`#${new URLSearchParams(place)}`);
}

function label(pair, better) {
  localStorage.setItem(`forelook label ${pair.id}`, better);
  if (INDEX.pairs.every(labelOf)) draw();
  else location.hash = `pair=${INDEX.pairs.indexOf(pair) + 2}`;
}

function labellingBar(pair) {
  const labelled = INDEX.pairs.filter(labelOf);
  const rows = ["pair,better", ...labelled.map((each) => `${each.id},${labelOf(each)}`), ""];
  const href = `data:text/csv,${encodeURIComponent(rows.join("\n"))}`;
  return h(
    ".row.labelling",
    h("b", `Which did more for the goal, from step ${pair.start + 1} on? Ignore the dimmed steps.`),
    ANSWERS.map(({ key, better, words }) =>
      h("button", { onclick: () => label(pair, better), "aria-pressed": `${labelOf(pair) === better}` }, `${words} `, h("kbd", key)),
    ),
    h("span.muted.end", `${labelled.length} of ${INDEX.pairs.length} labelled`),
    labelled.length > 0 && h("a", { href, download: "labels.csv" }, "Save labels.csv"),
  );
}
