// The rules that keep a tree small: text runs together, and a name is said once.

const node = (role, name, inView) => ({
  role,
  name,
  inView,
  children: [],
  element: null,
  value: null,
  states: null,
  url: null,
  placeholder: "",
  // Only while the tree is built.
  open: false,
  preformatted: false,
  endsLine: false,
  isLabel: false,
  unlabelled: false,
  paired: false,
});

const innerLinks = new WeakMap();

// Text stays `open` to more text until a block begins or ends.
function addText(nodes, text, inView) {
  const last = nodes[nodes.length - 1];
  if (last?.open) {
    last.name += text;
    last.inView ||= inView;
  } else if (/\S/.test(text)) {
    const run = node("text", text, inView);
    run.open = true;
    nodes.push(run);
  }
}

function beginPreformatted(nodes, inView) {
  addNode(nodes, Object.assign(node("text", "", inView), { open: true, preformatted: true }));
}

function endText(nodes) {
  const last = nodes[nodes.length - 1];
  if (!last?.open) return;
  last.open = false;
  last.name = last.preformatted ? last.name.replace(/^\s*\n|\s+$/g, "") : tidy(last.name);
  if (!last.name) nodes.pop();
}

function endLine(nodes) {
  endText(nodes);
  if (nodes.length) nodes[nodes.length - 1].endsLine = true;
}

function breakLine(nodes) {
  const last = nodes[nodes.length - 1];
  if (last?.open && last.preformatted) last.name += "\n";
  else if (last?.role === "text") endText(nodes);
  else endLine(nodes);
}

// An avatar and the name beside it are often two links to one place.
const repeatsLink = (link, last) =>
  link.url && link.url === last?.url && link.name === last.name && !link.children.length;

function addNode(nodes, added) {
  endText(nodes);
  if (repeatsLink(added, nodes[nodes.length - 1])) return;
  nodes.push(added);
}

function countControls(nodes) {
  let count = 0;
  for (const each of nodes) count += (each.element ? 1 : 0) + countControls(each.children);
  return count;
}

// All the words in `nodes`, each phrase once if a picture and its caption agree.
function flatten(nodes) {
  if (nodes.length === 1 && !nodes[0].children.length) return nodes[0].name;
  const phrases = nodes.map((each) => `${each.name} ${flatten(each.children)}`.trim());
  const echoes = (phrase, index) =>
    nodes[index].role === "img" &&
    phrases.some((other, at) => nodes[at].role !== "img" && says(other, phrase));
  return phrases.filter((phrase, index) => phrase && !echoes(phrase, index)).join(" ");
}

const says = (text, phrase) => text.toLowerCase().includes(phrase.toLowerCase());

// Makes the words that a node begins with its name.
function nameFromContent(target) {
  const { children } = target;
  const firstControl = children.findIndex((child) => child.element || countControls(child.children));
  const leading = children.splice(0, firstControl < 0 ? children.length : firstControl);
  const shown = flatten(target.name ? leading.filter((child) => child.role !== "img") : leading);
  if (!target.name || says(shown, target.name)) target.name = shown;
  else if (hasWords(shown) && !says(target.name, shown)) children.unshift(node("text", shown, target.inView));
}

// A tab or menu item that is nothing but a link is one control. Clicks go to the link.
function dropInnerLink(target) {
  const [link, other] = target.children;
  if (link?.role !== "link" || other || link.children.length) return;
  target.children = [node("text", link.name, link.inView)];
  target.url = link.url;
  innerLinks.set(target.element, link.element);
}

function dropEcho(target) {
  const [first] = target.children;
  if (!target.name || first?.name !== target.name) return;
  if (first.role === "text") target.children.shift();
  else target.name = "";
}

// Whether `text` labels the field after it, and is not just whatever happens to come before.
function labelsNext(text, field) {
  if (text?.role !== "text" || !hasWords(text.name)) return false;
  if (text.isLabel) return true;
  if (text.name.endsWith(":")) return text.name.length <= 60;
  return (
    !field.placeholder &&
    (text.paired || !text.endsLine) &&
    text.name.length <= 30 &&
    !/[.!]$/.test(text.name)
  );
}

const labelsPrevious = (text, field) =>
  TOGGLE_ROLES.has(field.role) &&
  text?.role === "text" &&
  text.name.length <= 120 &&
  (text.isLabel || text.paired || !field.endsLine);

// A field and a phrase that have a wrapper to themselves belong together.
function notePair(nodes, start) {
  if (nodes.length !== start + 2) return;
  const [first, second] = [nodes[start], nodes[start + 1]];
  if (first.unlabelled || second.unlabelled) first.paired = second.paired = true;
}

// Names each unlabelled field from the words beside it: before a text field, after a tick box.
function tieLabels(nodes) {
  let kept = 0;
  for (let index = 0; index < nodes.length; index++) {
    const field = nodes[index];
    if (field.unlabelled && labelsPrevious(nodes[index + 1], field)) giveLabel(field, nodes[++index].name);
    else if (field.unlabelled && labelsNext(nodes[kept - 1], field)) giveLabel(field, nodes[--kept].name);
    nodes[kept++] = field;
  }
  nodes.length = kept;
}

function giveLabel(field, label) {
  field.name = label;
  field.unlabelled = false;
}

// A form laid out as a table has a label in one cell and its field in the next.
function tieCells(cells) {
  if (cells.length !== 2) return;
  const [label, { children }] = cells;
  if (!label.name || label.element || !children[0]?.unlabelled) return;
  giveLabel(children[0], label.name);
  cells.shift();
}

// Written by hand because some pages give arrays a `toJSON` that breaks `JSON.stringify`.
function serialise(nodes, identify) {
  let json = "";
  for (const each of nodes) {
    json += `${json && ","}["${each.role}",${quote(each.name.toWellFormed())},${each.inView ? 1 : 0}`;
    if (each.placeholder && !each.value && !says(each.name, each.placeholder))
      each.states.push(`placeholder: ${each.placeholder}`);
    const id = each.element ? identify(each) : null;
    if (id || each.children.length || each.value !== null || each.states)
      json += `,${serialise(each.children, identify)}`;
    if (id || each.value !== null || each.states) {
      const states = (each.states ?? []).map((state) => quote(state.toWellFormed())).join(",");
      json += `,${id && `"${id}"`},${quote(each.value?.toWellFormed() ?? null)},[${states}],${quote(each.url)}`;
    }
    json += "]";
  }
  return `[${json}]`;
}
