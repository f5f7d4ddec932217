// The rules that keep a tree small: text runs together, and a name is said once.

const node = (role, name, inView, children = []) => ({
  role, name, inView, children, element: null, value: null, states: null, url: null, open: false,
});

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

function endText(nodes) {
  const last = nodes[nodes.length - 1];
  if (!last?.open) return;
  last.open = false;
  last.name = last.preformatted ? last.name.replace(/^\s*\n|\s+$/g, "") : tidy(last.name);
  if (!last.name) nodes.pop();
}

function addNode(nodes, added) {
  endText(nodes);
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
    nodes[index].role === "img" && phrases.some((other, at) => nodes[at].role !== "img" && says(other, phrase));
  return phrases.filter((phrase, index) => phrase && !echoes(phrase, index)).join(" ");
}

const says = (text, phrase) => text.toLowerCase().includes(phrase.toLowerCase());

// Makes the words that a node begins with its name.
function nameFromContent(target) {
  const { children } = target;
  const firstControl = children.findIndex((child) => child.element || countControls(child.children));
  const shown = flatten(children.splice(0, firstControl < 0 ? children.length : firstControl));
  if (!target.name || says(shown, target.name)) target.name = shown;
  else if (hasWords(shown) && !says(target.name, shown)) children.unshift(node("text", shown, target.inView));
}

function dropEcho(target) {
  const [first] = target.children;
  if (!target.name || first?.name !== target.name) return;
  if (first.role === "text") target.children.shift();
  else target.name = "";
}

function readsAsLabel(text) {
  if (text?.role !== "text" || !hasWords(text.name)) return false;
  if (text.isLabel) return true;
  return text.name.endsWith(":") ? text.name.length <= 60 : text.name.length <= 30 && !/[.!]$/.test(text.name);
}

// Names each unlabelled field from the words beside it: before a text field, after a tick box.
function tieLabels(nodes) {
  let kept = 0;
  for (let index = 0; index < nodes.length; index++) {
    const field = nodes[index];
    if (field.unlabelled) {
      const [before, after] = [nodes[kept - 1], nodes[index + 1]];
      const follows = TOGGLE_ROLES.has(field.role) && after?.role === "text" && !field.endsLine && after.name.length <= 120;
      if (follows) index++;
      else if (readsAsLabel(before) && (before.isLabel || !field.placeholder || before.name.endsWith(":"))) kept--;
      else field.unlabelled = "alone";
      if (field.unlabelled === true) giveLabel(field, follows ? after.name : before.name);
    }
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
  label.name = "";
}

const quote = JSON.stringify;

// Written by hand because some pages give arrays a `toJSON` that breaks `JSON.stringify`.
function serialise(nodes, identify) {
  let json = "";
  for (const each of nodes) {
    json += `${json && ","}["${each.role}",${quote(each.name.toWellFormed())},${each.inView ? 1 : 0}`;
    if (each.placeholder && !each.value && !says(each.name, each.placeholder)) each.states.push(`placeholder: ${each.placeholder}`);
    const id = each.element ? identify(each) : null;
    if (id || each.children.length || each.value !== null || each.states) json += `,${serialise(each.children, identify)}`;
    if (id || each.value !== null || each.states) {
      const states = (each.states ?? []).map((state) => quote(state.toWellFormed())).join(",");
      json += `,${id && `"${id}"`},${quote(each.value?.toWellFormed() ?? null)},[${states}],${quote(each.url)}`;
    }
    json += "]";
  }
  return `[${json}]`;
}
