// These files are joined into one module, in the order that page.py lists them.

const byId = (id) => document.getElementById(id);
const INDEX = JSON.parse(byId("index").textContent);

/** `h("a.pill", {href}, ...children)`. A string child is always text, never markup. */
function h(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag || "div");
  element.classList.add(...classes.filter(Boolean));
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(name, value);
  }
  element.append(...children.flat(2).filter(Boolean));
  return element;
}

const folds = new Map();

/** A card that stays open or shut, as the reader left it, from one step to the next. */
function card({ title, aside, open = true }, ...content) {
  const onclick = ({ currentTarget }) => folds.set(title, !currentTarget.parentElement.open);
  const heading = h("summary", { onclick }, h("h3", title), aside && h("span.muted", { title: aside }, aside));
  return h("details.card", { open: folds.get(title) ?? open, "data-card": title }, heading, ...content);
}

const counted = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
const meter = (share) => h("span.meter", h("i", { style: `width: ${100 * share}%` }));
const outcomePill = (outcome, text = outcome) => h("span.pill", { "data-outcome": outcome, title: outcome }, text);

function armName(label) {
  const series = INDEX.arms.findIndex((arm) => arm.label === label) % 8;
  return h("span.name", { style: `--colour: var(--series-${series})` }, label);
}

/** A list of terms, without those that have no value. */
function facts(entries) {
  const filled = Object.entries(entries).filter(([, value]) => value);
  return h("dl", filled.map(([term, value]) => [h("dt", term), h("dd", value)]));
}
