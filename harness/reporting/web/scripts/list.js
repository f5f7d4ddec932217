// The list of tasks, and its filters.

const PAGE_OF_TASKS = 100;
const DIFFER = "arms differ";
const MARKS = { solved: "✓", failed: "✕", "not scored": "·" };
const filters = byId("filters");
const list = { filter: null, tasks: [], rows: new Map() };

function setUpFilters() {
  const sorted = (values) => [...new Set(values)].filter(Boolean).sort();
  const choices = {
    only: INDEX.arms.map((arm) => arm.label),
    outcome: [...sorted(INDEX.tasks.flatMap((task) => task.episodes.map((each) => each.outcome))), DIFFER],
    site: sorted(INDEX.tasks.map((task) => task.site)),
  };
  for (const [name, values] of Object.entries(choices)) {
    filters.elements[name].append(...values.map((value) => h("option", { value }, value)));
  }
  filters.addEventListener("submit", (event) => {
    event.preventDefault();
    document.activeElement.blur();
  });
  filters.addEventListener("input", () => {
    moveTo({ ...Object.fromEntries(new FormData(filters)), view: "traces", task: "", arm: "", step: "" });
  });
}

function matchingEpisodes(task, { only, outcome }) {
  const solved = new Set(task.episodes.map((episode) => episode.outcome === "solved"));
  const fits = (episode) => (outcome === DIFFER ? solved.size > 1 : !outcome || episode.outcome === outcome);
  return task.episodes.filter((episode) => (!only || episode.arm === only) && fits(episode));
}

function matches(task, place) {
  const words = (place.q ?? "").toLowerCase().split(/\s+/);
  const text = `${caption(task)} ${task.goal}`.toLowerCase();
  const onSite = !place.site || task.site === place.site;
  return onSite && words.every((word) => text.includes(word)) && matchingEpisodes(task, place).length > 0;
}

function caption(task) {
  const labels = Object.entries(task.labels).map((label) => label.join(" "));
  return [task.name, task.site, ...labels].filter(Boolean).join(" · ");
}

/** Filters the list, and gives the task that the place means. */
function showList(place) {
  const filter = JSON.stringify(FILTERS.map((name) => place[name]));
  if (filter !== list.filter) {
    Object.assign(list, { filter, tasks: INDEX.tasks.filter((task) => matches(task, place)), rows: new Map() });
    // The field being typed in is already ahead of the address.
    const typing = document.activeElement === filters.elements.q;
    for (const name of FILTERS.filter((each) => !(typing && each === "q"))) {
      filters.elements[name].value = place[name] ?? "";
    }
    byId("tally").textContent = `${list.tasks.length.toLocaleString("en")} of ${counted(INDEX.tasks.length, "task")}`;
    byId("tasks").replaceChildren();
  }
  const task = place.task ? INDEX.tasks.find((each) => each.name === place.task) : list.tasks[0];
  extendList(Math.max(PAGE_OF_TASKS, list.tasks.indexOf(task) + 2));
  for (const [each, row] of list.rows) {
    row.href = linkTo({ task: each.name, step: "" });
    row.ariaCurrent = each === task ? "true" : null;
  }
  list.rows.get(task)?.scrollIntoView({ block: "nearest" });
  return task;
}

function extendList(length) {
  const added = list.tasks.slice(list.rows.size, length);
  if (!added.length) return;
  for (const task of added) list.rows.set(task, taskRow(task));
  byId("tasks").querySelector("button")?.remove();
  byId("tasks").append(...added.map((task) => list.rows.get(task)));
  if (list.rows.size < list.tasks.length) {
    byId("tasks").append(h("button", { onclick: () => extendList(list.rows.size + PAGE_OF_TASKS) }, "Show more"));
  }
}

function taskRow(task) {
  return h(
    "a",
    { href: linkTo({ task: task.name, step: "" }) },
    h("small", caption(task)),
    h("span.goal", task.goal),
    h("span.row", task.episodes.map(({ arm, outcome }) => outcomePill(outcome, `${MARKS[outcome] ?? "!"} ${arm}`))),
  );
}
