// Names a field that has no label from the words beside it.

const LONGEST_LABEL = { bare: 30, withColon: 60, ofToggle: 120 };

// A field and a phrase that have a wrapper to themselves belong together, and to nothing else.
function notePair(nodes, start) {
  if (nodes.length !== start + 2) return;
  const [first, second] = [nodes[start], nodes[start + 1]];
  if (first.unlabelled || second.unlabelled) [first.partner, second.partner] = [second, first];
}

// Whether `text` labels the field, and is not just whatever happens to be next to it.
function labels(text, field, comesFirst) {
  if (text?.role !== "text" || !hasWords(text.name)) return false;
  const paired = text.partner === field;
  if (!paired && (text.partner || field.partner?.role === "text")) return false;
  const toggle = TOGGLE_ROLES.has(field.role);
  if (!comesFirst && !toggle && !paired) return false;
  const { length } = text.name;
  if (text.isLabel) return true;
  if (text.name.endsWith(":")) return comesFirst && length <= LONGEST_LABEL.withColon;
  if (!paired && (comesFirst ? text : field).endsLine) return false;
  if (toggle && !comesFirst) return length <= LONGEST_LABEL.ofToggle;
  return !field.placeholder && length <= LONGEST_LABEL.bare && !/[.!]$/.test(text.name);
}

function tieLabels(nodes) {
  let kept = 0;
  for (let index = 0; index < nodes.length; index++) {
    const field = nodes[index];
    if (field.unlabelled && labels(nodes[index + 1], field, false)) giveLabel(field, nodes[++index].name);
    else if (field.unlabelled && labels(nodes[kept - 1], field, true)) giveLabel(field, nodes[--kept].name);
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
