// Decides which elements without a control's role take clicks.

const MOST_CONTROLS_IN_AN_ITEM = 6;
const LONGEST_CLICKABLE_NAME = 300;
const LIST_TAGS = words("ul ol table tbody");
const ITEM_ROLES = words("clickable listitem row cell gridcell columnheader rowheader article heading");

// How sure it is that an element takes clicks. The less sure, the fewer controls it may hold.
const Sign = { NONE: 0, HINTED: 1, LISTENS: 2, POINTER: 3 };

class Clickables {
  // Pages hang all manner of handlers on the document, so what those look for counts for less.
  hinted = new Set([...delegatesOf(window), ...delegatesOf(document)]);
  delegated = new Set();

  // Also tells the children, through `scope`, if they are the items of a list that listens for them.
  signOf(element, tag, style, scope, outer) {
    const listens = listensForClicks(element) && !isFrameworkRoot(element);
    const delegates = listens ? delegatesOf(element) : [];
    for (const delegate of delegates) (tag === "body" ? this.hinted : this.delegated).add(delegate);
    const sign = this.ownSign(element, style, scope, outer, listens && delegates.every(isNativeControl));
    if (!sign || tag === "body" || tag === "html") return Sign.NONE;
    scope.itemised = !delegates.length && holdsItems(element, tag, listens && !scope.pointer);
    return scope.itemised ? Sign.NONE : sign;
  }

  ownSign(element, style, scope, outer, listens) {
    if (scope.pointer && (listens || !outer.inControl)) {
      if (!outer.pointer || outer.itemised || (outer.inPopup && hasOwnText(element))) return Sign.POINTER;
    }
    if (listens) return style.cursor.endsWith("-resize") ? Sign.NONE : Sign.LISTENS;
    if (outer.inControl) return Sign.NONE;
    if (outer.itemised || this.delegated.has(element)) return Sign.LISTENS;
    return this.hinted.has(element) ? Sign.HINTED : Sign.NONE;
  }
}

// A card's handler often looks for the buttons on it only to leave their clicks alone.
const isNativeControl = (element) => element.matches("a, button, input, select, textarea, label");

const hasOwnText = (element) =>
  [...element.childNodes].some((child) => child.nodeType === TEXT && child.data.trim());

// A menu that hangs from a control inherits its cursor, yet has items of its own.
function hangsFromParent(element, style, box) {
  if (style.position !== "absolute" || !element.firstElementChild) return false;
  const parent = boxOf(parentOf(element));
  return box.top >= parent.bottom - 2 || box.bottom <= parent.top + 2;
}

// A list or grid with one listener for all its items: the items are what a person clicks.
function holdsItems(element, tag, listensUnmarked) {
  if (LIST_TAGS.has(tag)) return true;
  const first = element.firstElementChild;
  const second = first?.nextElementSibling;
  if (!second || first.localName !== second.localName || tag === "tr") return false;
  const keyed = (item) => item.getAttributeNames().some((name) => /^data-(?!v-)/.test(name));
  if (keyed(first) && keyed(second)) return true;
  return listensUnmarked && !!first.classList[0] && first.classList[0] === second.classList[0];
}

// A wrapper that only passes clicks on to the controls inside it needs no id of its own.
function worthAnId(built, sign, controls, box) {
  if (!controls) return built.children.length > 0 || (box.width > 0 && box.height > 0);
  if (sign === Sign.HINTED) return false;
  if (sign === Sign.LISTENS) {
    if (!ITEM_ROLES.has(built.role) || controls > MOST_CONTROLS_IN_AN_ITEM) return false;
    if (flatten(built.children).length > LONGEST_CLICKABLE_NAME) return false;
  }
  const hasOwnWords = (each) => !each.element && (!!each.name || each.children.some(hasOwnWords));
  return built.children.some(hasOwnWords);
}
