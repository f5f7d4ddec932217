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
  partner: null,
  tail: null, // The DOM text that an open run ends with.
  spans: null,
});

const innerLinks = new WeakMap();

// Text stays `open` to more text until a block begins or ends.
function addText(nodes, text, inView, source = null) {
  const last = nodes[nodes.length - 1];
  if (last?.open) {
    if (!text) return;
    last.name += last.tail && source && !last.preformatted ? seamOf(last.tail, source) + text : text;
    last.inView ||= inView;
    last.tail = source;
  } else if (/\S/.test(text)) {
    const run = node("text", text, inView);
    run.open = true;
    run.tail = source;
    nodes.push(run);
  }
}

function letterBox(text, index) {
  const range = document.createRange();
  range.setStart(text, index);
  range.setEnd(text, index + 1);
  return range.getBoundingClientRect();
}

// What goes between two texts that touch in the source. Styling alone may part "3" from "12", or raise cents.
function seamOf(before, after) {
  const letters = before.data.slice(-1) + after.data[0];
  if (!/^[\p{L}\p{N}\p{Sc}%]{2}$/u.test(letters)) return "";
  const [one, next] = [letterBox(before, before.length - 1), letterBox(after, 0)];
  const digits = /^\d\d$/.test(letters);
  const size = Math.max(one.height, next.height);
  const [gap, rise] = [Math.max(next.left - one.right, one.left - next.right), one.bottom - next.bottom];
  const uneven = Math.abs(one.height - next.height) > size / 10 || Math.abs(rise) > size / 5;
  if (next.top >= one.bottom - size / 5) return digits ? " " : ""; // The line wraps here.
  if (gap <= size / 8 && !(digits && uneven)) return "";
  // Letters that are twisted one by one are still one word.
  if (before.length === 1 && after.length === 1 && styleOf(parentOf(after)).transform !== "none") return "";
  return digits && gap <= size / 3 && rise > size / 5 ? "^" : " ";
}

// Adds what is struck out, such as an old price, marked as in Markdown.
function addStruck(nodes, struck) {
  endText(struck);
  for (const each of struck) {
    if (each.role === "text") addText(nodes, ` ~~${each.name}~~ `, each.inView);
    else addNode(nodes, each);
    each.states?.push("struck out");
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

const PHRASE_TAGS = words("span b i em strong small time code");
const addSpace = (nodes) => addText(nodes, " ", false);

// What an element's edges do to the text around it: end the line, leave a gap, or nothing.
function flowOf({ element, tag, outer }, display) {
  if (tag === "text") return endLine;
  if (display === "inline" || display === "contents") return null;
  // Letters are put in boxes of their own to be styled one by one.
  if (display.startsWith("inline"))
    return element.childElementCount || element.textContent.length !== 1 ? addSpace : null;
  return outer.inRow && (PHRASE_TAGS.has(tag) || tag.includes("-")) ? addSpace : endLine;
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
  let captions;
  function echoes(phrase, index) {
    if (nodes[index].role !== "img") return false;
    captions ??= phrases.filter((_, at) => nodes[at].role !== "img").join("\n").toLowerCase();
    return captions.includes(phrase.toLowerCase());
  }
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
