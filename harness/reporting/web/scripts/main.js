// Draws whatever the address names, and listens to the keyboard.

/** What is in view: `{task, shown, step, parting, last, pair}`, or null. */
let inView = null;

async function draw() {
  const place = currentPlace();
  if (place.pair && !place.task) return showPair(place.pair - 1);
  const address = location.hash;
  document.body.dataset.view = place.task || place.view === "traces" ? "traces" : "overview";
  if (document.body.dataset.view === "overview") return;
  const task = showList(place);
  if (!task) return say(place.task ? `This report has no task ${place.task}.` : "No task matches.");
  try {
    const load = async (episode) => ({ ...episode, ...(await traceOf(episode.key)) });
    const shown = await Promise.all(episodesAt(task, place).map(load));
    // The reader may have moved on meanwhile.
    if (address === location.hash) show(task, shown, place);
  } catch (error) {
    if (address === location.hash) say(`This episode cannot be shown. ${error.message}`);
  }
}

function say(message) {
  inView = null;
  byId("episode").replaceChildren(h("p.empty", message));
}

function show(task, shown, place) {
  const parting = shown.length > 1 ? partingStep(shown) : -1;
  const last = Math.max(...shown.map(({ steps }) => steps.length));
  const step = Math.max(0, Math.min(last, (parseInt(place.step) || parting + 1) - 1));
  if (task !== inView?.task) byId("episode").scrollTop = 0;
  inView = { task, shown, step, parting, last, pair: pairAt(task, shown) };
  history.replaceState(null, "", linkTo({ view: "", task: task.name, step: step + 1 }));
  byId("to-traces").href = location.hash;
  byId("episode").replaceChildren(...episodeView(inView));
  document.querySelector(".timeline [aria-current]").scrollIntoView({ block: "nearest", inline: "nearest" });
  for (const text of document.querySelectorAll(".page-text")) {
    text.scrollTop = (text.querySelector("mark:has(.picked)")?.offsetTop ?? 0) - text.clientHeight / 2;
  }
}

/** From the address, which is ahead of the drawing while a key is held. */
function moveStep(by) {
  const step = parseInt(currentPlace().step) || inView.step + 1;
  moveTo({ step: Math.max(1, Math.min(inView.last + 1, step + by)) });
}

function moveTask(by) {
  const next = list.tasks[list.tasks.findIndex(({ name }) => name === currentPlace().task) + by];
  if (next) moveTo({ task: next.name, step: "" });
}

/** Goes round the task's arms in one pane, past the arm that the other pane holds. */
function cycleArm(key) {
  const [arm, vs = ""] = inView.shown.map((trace) => trace.arm);
  const arms = inView.task.episodes.map((episode) => episode.arm);
  const choices = key === "arm" ? arms.filter((each) => each !== vs) : ["", ...arms.filter((each) => each !== arm)];
  const place = { arm, vs, step: "" };
  moveTo({ ...place, [key]: choices[(choices.indexOf(place[key]) + 1) % choices.length] });
}

const KEYS = new Map(
  Object.entries({
    ArrowLeft: () => inView && moveStep(-1),
    ArrowRight: () => inView && moveStep(1),
    k: () => moveTask(-1),
    j: () => moveTask(1),
    a: () => inView && cycleArm("arm"),
    c: () => inView && cycleArm("vs"),
    p: () => inView && moveTo({ step: "" }),
    ...Object.fromEntries(ANSWERS.map(({ key, better }) => [key, () => inView?.pair && label(inView.pair, better)])),
    "/": () => filters.elements.q.focus(),
    "?": () => byId("keys").showModal(),
  }),
);

addEventListener("keydown", (event) => {
  if (event.key === "Escape") document.activeElement.blur();
  const busy = event.ctrlKey || event.metaKey || event.altKey || event.target.closest("input, select, dialog");
  if (busy || document.body.dataset.view !== "traces" || !KEYS.has(event.key)) return;
  event.preventDefault();
  KEYS.get(event.key)();
});

byId("help").addEventListener("click", KEYS.get("?"));
byId("theme").addEventListener("click", () => {
  const { style } = document.documentElement;
  const dark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = dark ? "light" : "dark";
});
addEventListener("hashchange", draw);
setUpFilters();
draw();
