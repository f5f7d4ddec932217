// Finds the elements that answer the pointer although their markup does not say so.

const CLICK_EVENTS = new Set([
  "click",
  "dblclick",
  "mousedown",
  "mouseup",
  "pointerdown",
  "pointerup",
  "contextmenu",
]);
const HOVER_EVENTS = new Set(["mouseenter", "mouseover", "pointerenter", "pointerover"]);
const clickListeners = new WeakMap();
const hoverListeners = new WeakMap();
const keyListeners = new WeakMap();

function registryOf(type) {
  if (CLICK_EVENTS.has(type)) return clickListeners;
  if (HOVER_EVENTS.has(type)) return hoverListeners;
  return type === "keydown" || type === "keypress" ? keyListeners : null;
}

function followListeners() {
  const follow = (method, update) =>
    intercept(EventTarget.prototype, method, (native, self, values) => {
      const [type, listener] = values;
      const registry = registryOf(type);
      if (registry && listener) {
        const target = self ?? window;
        if (!registry.has(target)) registry.set(target, new Set());
        registry.get(target)[update](listener);
      }
      return native.apply(self, values);
    });
  follow("addEventListener", "add");
  follow("removeEventListener", "delete");
}

const listensForClicks = (element) =>
  !!(clickListeners.get(element)?.size || element.onclick || element.onmousedown || element.ondblclick);

// React listens on its root for every kind of event, whatever is inside.
const isFrameworkRoot = (element) => clickListeners.get(element)?.size >= CLICK_EVENTS.size;

const listensForHover = (element) =>
  !!(hoverListeners.get(element)?.size || element.onmouseenter || element.onmouseover);

const listensForKeys = (element) =>
  !!(keyListeners.get(element)?.size || element.onkeydown || element.onkeypress);

const TARGET_TEST =
  /\.(closest|matches|classList\.contains)\(\s*(["'`])(.+?)\2\s*\)|\.tagName\s*===?\s*["'](\w+)/g;
const selectorsOfListener = new WeakMap();

function testedSelectors(listener) {
  if (typeof listener !== "function") return [];
  if (!selectorsOfListener.has(listener)) {
    const tests = [...sourceOf(listener).matchAll(TARGET_TEST)];
    const asSelector = ([, method, , text, tag]) =>
      tag ?? (method === "classList.contains" ? `.${text}` : text);
    selectorsOfListener.set(listener, tests.map(asSelector));
  }
  return selectorsOfListener.get(listener);
}

function select(root, selector) {
  try {
    return root.querySelectorAll(selector);
  } catch {
    return []; // Not CSS: one of jQuery's extensions, or a piece of a template.
  }
}

// The descendants for which `owner` listens: jQuery records their selectors, and others spell them out.
function delegatesOf(owner) {
  const selectors = [];
  for (const listener of [owner.onclick, ...(clickListeners.get(owner) ?? [])]) {
    selectors.push(...testedSelectors(listener));
  }
  const events = window.jQuery?._data?.(owner, "events") ?? {};
  for (const type of CLICK_EVENTS) {
    for (const { selector } of events[type] ?? []) if (selector) selectors.push(selector);
  }
  const root = owner === window ? document : owner;
  return [...new Set(selectors)].flatMap((selector) => [...select(root, selector)]);
}

const REVEALING = ["display", "visibility", "opacity", "max-height", "height", "left", "transform"];

const hoverRulesIn = sheetSearch((rule, text) => {
  if (!text.includes(":hover") || !REVEALING.some((property) => rule.style.getPropertyValue(property))) return [];
  return text.split(",").flatMap((selector) => {
    const trigger = /^(.+?):hover\S*\s+\S/.exec(selector)?.[1];
    const usable = trigger && CSS.supports(`selector(${trigger})`);
    return usable ? [{ trigger, revealed: selector.replaceAll(":hover", "") }] : [];
  });
});

// The elements under which a style sheet keeps something hidden until they are hovered.
function hoverTriggersIn(root, screen) {
  const triggers = [];
  for (const { trigger, revealed } of hoverRulesIn(root)) {
    for (const hidden of select(root, revealed)) {
      if (!hidden.firstChild || isShown(hidden, screen)) continue;
      triggers.push(hidden.parentElement?.closest(trigger) ?? hidden.previousElementSibling);
    }
  }
  return triggers;
}
