// Gets an element ready for real mouse and key events, or says why it cannot have them.

class Refusal extends Error {}

const MOST_OPTIONS_LISTED = 20;

function elementFor(id) {
  const element = elementOfId.get(id);
  if (!element?.isConnected) throw new Refusal("it is no longer on the page");
  return element;
}

function usable(id) {
  const element = elementFor(id);
  if (isDisabled(element.control ?? element)) throw new Refusal("it is disabled");
  if (!drawnBy(element).checkVisibility() && styleOf(element).display !== "contents")
    throw new Refusal("it is no longer visible");
  return element;
}

function describeCover(element) {
  for (let each = element; each; each = parentOf(each)) {
    const text = tidy(each.innerText?.trim().split("\n")[0] ?? "");
    const id = elementOfId.has(idOfElement.get(each)) ? `[${idOfElement.get(each)}] ` : "";
    if (each === document.body) break;
    if (text || id) return `${id}'${text || iconName(each)}'`;
    if (styleOf(each).position !== "static") break;
  }
  return `an overlay (${iconName(element) || element.localName})`;
}

const SPOTS = [
  [0.5, 0.5],
  [0.15, 0.5],
  [0.85, 0.5],
  [0.5, 0.15],
  [0.5, 0.85],
  [0.05, 0.1],
  [0.95, 0.9],
  [0.95, 0.1],
  [0.05, 0.9],
];

function* pointsOn(element) {
  const screen = screenSize();
  const contents = document.createRange();
  contents.selectNodeContents(element);
  for (const box of [...boxesOf(element), ...contents.getClientRects()].slice(0, 6)) {
    const [left, top] = [Math.max(box.left, 0), Math.max(box.top, 0)];
    const [width, height] = [
      Math.min(box.right, screen.width) - left,
      Math.min(box.bottom, screen.height) - top,
    ];
    if (width > 0 && height > 0)
      for (const [x, y] of SPOTS) yield { x: left + width * x, y: top + height * y };
  }
}

// A point where a click reaches `element`, and if possible none of the controls inside it.
function findPoint(element) {
  let shared, cover;
  for (const point of pointsOn(element)) {
    const hit = elementAt(point.x, point.y);
    let owner = hit;
    while (owner && owner !== element && !elementOfId.has(idOfElement.get(owner))) owner = parentOf(owner);
    if (owner === element || hit?.closest("label")?.control === element) return { point };
    const passesThrough = hit && styleOf(element).pointerEvents === "none" && hit === parentOf(element);
    if (contains(element, hit) || passesThrough) shared ??= point;
    else cover ??= hit;
  }
  return { point: shared, cover };
}

async function aim(id, toClick) {
  const control = toClick ? usable(id) : elementFor(id);
  const element = innerLinks.get(control)?.isConnected ? innerLinks.get(control) : control;
  // Chromium draws the open list outside the page, where it would swallow the next action.
  if (toClick && element.localName === "select") throw new Refusal("it is a list: use select_option");
  let { point, cover } = findPoint(element);
  for (const block of point ? [] : ["center", "start", "end"]) {
    drawnBy(element).scrollIntoView({ block, inline: "center", behavior: "instant" });
    await nextFrame(); // Sticky headers and frames take their new places.
    ({ point, cover } = findPoint(element));
    if (point) break;
  }
  if (!point)
    throw new Refusal(
      cover && !contains(cover, element)
        ? `it is covered by ${describeCover(cover)}`
        : "it cannot be reached with the pointer",
    );
  const box = boxOf(control);
  return { ...point, left: box.left + control.clientLeft, top: box.top + control.clientTop };
}

// The wheel turns where the pointer is. If nothing there can scroll, gives a better place for it.
function whereToScroll() {
  const scrolls = (element) =>
    element.scrollHeight > element.clientHeight + 1 &&
    (element === document.scrollingElement || /auto|scroll/.test(styleOf(element).overflowY));
  if (scrolls(document.scrollingElement) || [...document.querySelectorAll(":hover")].some(scrolls))
    return null;
  const screen = screenSize();
  const panes = [...document.querySelectorAll("*")].filter(
    (element) => element.localName === "iframe" || scrolls(element),
  );
  const boxes = panes.map(boxOf).filter((box) => onScreen(box, screen));
  const [largest] = boxes.sort((one, other) => other.width * other.height - one.width * one.height);
  if (!largest) return null;
  const [x, y] = middleOnScreen(largest, screen);
  return { x, y };
}

function announceChange(element) {
  beginChain();
  element.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
  element.dispatchEvent(new Event("change", { bubbles: true }));
}

const setInputValue = Object.getOwnPropertyDescriptor(HTMLInputElement.prototype, "value").set;

const MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split(" ");

// People write dates in many ways; a date input takes one.
function asInputValue(type, text) {
  const pad = (number) => String(number).padStart(2, "0");
  const clock = /^(\d\d?):(\d\d)\s*([ap])?\.?m?\.?$/i.exec(text);
  if (type === "time" && clock) {
    const [, hour, minute, half] = clock;
    return `${pad(half ? (hour % 12) + (/p/i.test(half) ? 12 : 0) : hour)}:${minute}`;
  }
  if (type !== "date") return text;
  const slashed = /^(\d\d?)\/(\d\d?)\/(\d{4})$/.exec(text); // Month first, as the field itself shows it.
  if (slashed) return `${slashed[3]}-${pad(slashed[1])}-${pad(slashed[2])}`;
  const [month, day, year] = [/[a-z]{3,}/i, /\b\d\d?(?!\d)/, /\d{4}/].map((part) => part.exec(text)?.[0]);
  const index = MONTHS.indexOf(month?.slice(0, 3).toLowerCase());
  return index >= 0 && day && year ? `${year}-${pad(index + 1)}-${pad(day)}` : text;
}

function setPickerValue(element, text) {
  const before = element.value;
  const wanted = asInputValue(element.type, text.trim());
  setInputValue.call(element, wanted);
  const taken =
    element.type === "range"
      ? Number(element.value) === Number(wanted)
      : element.type === "color"
        ? element.value === wanted.toLowerCase()
        : element.value || !wanted;
  if (taken) return announceChange(element);
  setInputValue.call(element, before);
  const range = `a number from ${element.min || 0} to ${element.max || 100} in steps of ${element.step || 1}`;
  throw new Refusal(`it takes ${FORMAT_OF_INPUT.get(element.type) ?? range}`);
}

function focus(id) {
  const element = usable(id);
  beginChain();
  element.focus();
  return element;
}

// Selects a field's text, ready to be typed over. Gives how to type: key by key, at once, or not at all.
function beginFill(id, text) {
  const element = usable(id);
  if (element.localName === "select") throw new Refusal("it is a list: use select_option");
  if (element.readOnly) throw new Refusal("it is read-only; clicking it may open a picker");
  if (!isFillable(element)) throw new Refusal("it is not a text field");
  if (element.type === "number" && Number.isNaN(Number(text))) throw new Refusal("it takes a number");
  focus(id);
  triedFields.add(element);
  if (FORMAT_OF_INPUT.has(element.type) || element.type === "range")
    return (setPickerValue(element, text), "done");
  const focused = element.getRootNode().activeElement;
  if (!focused || !isFillable(focused)) throw new Refusal("it does not take the focus");
  if (FIELD_TAGS.has(focused.localName)) focused.select();
  else document.getSelection().selectAllChildren(focused);
  return listensForKeys(focused) ? "keys" : "at once";
}

function matchOption(options, wanted) {
  const plain = (text) => tidy(text).toLowerCase();
  const option =
    options.find((each) => tidy(each.label) === tidy(wanted)) ??
    options.find((each) => each.value === wanted) ??
    options.find((each) => plain(each.label) === plain(wanted));
  if (option && isDisabled(option)) throw new Refusal(`its option '${wanted}' is disabled`);
  if (option) return option;
  const labels = options.map((each) => tidy(each.label));
  const near = labels.filter((label) => says(label, tidy(wanted).slice(0, 3)));
  const listed = (labels.length > MOST_OPTIONS_LISTED ? [...new Set([...near, ...labels])] : labels).slice(
    0,
    MOST_OPTIONS_LISTED,
  );
  const more = labels.length > listed.length ? ` and ${labels.length - listed.length} more` : "";
  throw new Refusal(
    `it has no option '${wanted}'; it has ${listed.map((label) => `'${label}'`).join(", ")}${more}`,
  );
}

// Gives false if the element is not a native select.
function selectNative(id, wanted) {
  const element = usable(id);
  if (element.localName !== "select") return false;
  if (wanted.length > 1 && !element.multiple) throw new Refusal("it takes one option");
  const options = [...element.options].filter((option) => !option.hidden);
  const chosen = wanted.map((each) => matchOption(options, each));
  element.focus();
  element.selectedIndex = -1;
  for (const option of chosen) option.selected = true;
  announceChange(element);
  return true;
}
