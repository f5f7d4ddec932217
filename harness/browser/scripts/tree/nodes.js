// Completes a node from its element, once its children are known.

const NAMED_BY_CONTENT = words("heading cell gridcell columnheader rowheader");
const ONLY_IF_NAMED = words("form group tabpanel toolbar article search");
const ONLY_IF_SEVERAL = words("list listitem");

function giveControl(built, element, tag) {
  built.element = element;
  built.value = valueOf(element, tag);
  built.states = statesOf(element, tag, built.role);
  return built;
}

function noteHover(control) {
  if (control && !control.states.includes("opens on hover")) control.states.push("opens on hover");
}

function fieldNode(element, tag, role, label, inView) {
  const field = node(role, label, inView);
  if (role === "button" && element.type !== "file") {
    field.name ||= tidy(element.value) || (element.type === "image" ? iconName(element) : element.type);
  }
  field.placeholder = tidy(attribute(element, "placeholder") ?? attribute(element, "data-placeholder") ?? "");
  field.unlabelled = !field.name;
  field.name ||= hintOf(element) || field.placeholder || asWords(attribute(element, "name") || element.id);
  for (const option of tag === "select" ? element.options : (element.list?.options ?? [])) {
    if (option.hidden) continue;
    const choice = node("option", tidy(tag === "select" ? option.label : option.value), inView);
    if (option.matches(":disabled") && !element.disabled) choice.states = ["disabled"];
    field.children.push(choice);
  }
  return giveControl(field, element, tag);
}

function nameIfWordless(built, element) {
  if (!hasWords(built.name)) built.name = hintOf(element) || built.name || iconName(element);
}

function finishControl(built, element, tag, label) {
  built.name = label;
  built.element = element;
  const showsChoice = built.role === "combobox" && label && !countControls(built.children);
  const choice = showsChoice ? flatten(built.children.splice(0)) : "";
  dropInnerLink(built);
  nameFromContent(built);
  nameIfWordless(built, element);
  giveControl(built, element, tag);
  if (choice && choice !== label) built.value = choice;
  if (tag !== "a" || attribute(element, "href") === "#") return;
  const { href } = element;
  if (typeof href === "string" && href && !href.startsWith("javascript:")) built.url = href;
}

function areaNode(area, inView) {
  const link = node("link", declaredName(area) || hintOf(area) || area.getAttribute("href"), inView);
  link.url = area.href;
  return giveControl(link, area, "area");
}

function finishClickable(built, element, tag) {
  if (built.role !== "row" && !NAMED_BY_CONTENT.has(built.role)) built.role = "clickable";
  if (built.role !== "row" && flatten(built.children).length <= LONGEST_CLICKABLE_NAME) {
    built.name = declaredName(element);
    nameFromContent(built);
    if (!built.children.length) nameIfWordless(built, element);
  }
  giveControl(built, element, tag);
}

const WIDEST_SPAN = 50;
const LONGEST_REPEAT = 80;

function repeatOf(cell) {
  const text = flatten([cell]);
  const short = text.length > LONGEST_REPEAT ? `${text.slice(0, LONGEST_REPEAT).replace(/\S*$/, "")}…` : text;
  return node(cell.role, short, cell.inView);
}

// Gives a row a cell for each column, so that values stay under their headers. `above` has, by column,
// the cells that reach down from earlier rows.
function spreadCells(cells, above) {
  if (!above.length && !cells.some((cell) => cell.spans)) return cells;
  const spread = [];
  let used = 0;
  const place = (cell, counts) => {
    spread.push(cell);
    if (counts) used = spread.length;
  };
  const placeFromAbove = () => {
    const { cell } = above[spread.length];
    if (--above[spread.length].rows === 0) delete above[spread.length];
    place(repeatOf(cell), cell.name || cell.children.length);
  };
  const blank = (cell) => node("cell", "", cell?.inView ?? false);
  for (const cell of cells) {
    while (above[spread.length]) placeFromAbove();
    const [columns, rows] = cell.spans ?? [1, 1];
    const heads = cell.role === "columnheader" && cells.length > 1;
    for (let column = 0; column < Math.min(columns, WIDEST_SPAN); column++) {
      const part = column === 0 ? cell : heads ? repeatOf(cell) : blank(cell);
      if (rows !== 1) above[spread.length] = { cell: part, rows: rows - 1 }; // 0 reaches the last row.
      place(part, column === 0 || heads);
    }
  }
  while (spread.length < above.length) {
    if (above[spread.length]) placeFromAbove();
    else place(blank(), false);
  }
  return spread.slice(0, used);
}

function nameContainer(built, element, tag) {
  const { role, children } = built;
  if (role === "row") return tieCells(children);
  if (NAMED_BY_CONTENT.has(role)) {
    if (children.length === 1 && children[0].role === "text") built.name = children.pop().name;
    else if (!children.length) built.name = declaredName(element) || hintOf(element);
    return;
  }
  if (role === "listitem" || role === "clickable") return;
  built.name = declaredName(element);
  if (role === "img") built.name ||= hintOf(element);
  if (
    tag === "fieldset" &&
    element.firstElementChild?.localName === "legend" &&
    children[0]?.role === "text"
  ) {
    built.name ||= children[0].name;
  }
  if (role === "progressbar" || role === "meter") built.value = valueOf(element, tag);
  dropEcho(built);
}

function saysNothing({ role, name, value, children }) {
  if (role === "row") return children.every((cell) => !cell.name && !cell.children.length);
  if (CELL_ROLES.has(role) || children.length || value !== null) return false;
  return !(name && (role === "img" || role === "heading"));
}

// Adds the container, only what it holds, or nothing.
function addContainer(nodes, built) {
  if (saysNothing(built)) return;
  const { role, name, children } = built;
  const needless =
    role === "clickable" ||
    (!name && ONLY_IF_NAMED.has(role)) ||
    (children.length === 1 && ONLY_IF_SEVERAL.has(role));
  if (needless) for (const child of children) addNode(nodes, child);
  else addNode(nodes, built);
}
