// What a person could see: not hidden, not clipped away, and not behind a modal.

const onScreen = (box, screen) =>
  box.bottom > 0 && box.right > 0 && box.top < screen.height && box.left < screen.width;

function elementAt(x, y) {
  let element = document.elementFromPoint(x, y);
  for (let inner; (inner = element?.shadowRoot?.elementFromPoint(x, y)) && inner !== element;)
    element = inner;
  return element;
}

// Whether an element and all inside it are drawn nowhere that scrolling could reach.
function drawnNowhere(element, style, box, screen) {
  if (style.opacity === "0") return true;
  if (box.width <= 1 || box.height <= 1) {
    if (element === document.body || style.display === "contents" || style.display === "inline") return false;
    const clipped =
      (box.width <= 1 && style.overflowX !== "visible") || (box.height <= 1 && style.overflowY !== "visible");
    if (clipped) return !element.firstElementChild || overflows(element);
    if (!box.width || !box.height) return style.transform.startsWith("matrix(0, 0") || style.scale === "0";
  }
  const { position } = style;
  if (position === "fixed" && !onScreen(box, screen) && !element.offsetParent) return true;
  if (position !== "absolute" && position !== "fixed") return false;
  if (/^rect\((\d)px, \1px, \1px, \1px\)$/.test(style.clip) || /^inset\((50|100)%\)$/.test(style.clipPath))
    return true;
  if (box.right > 0 && box.bottom > 0) return false;
  let [right, bottom] = [box.right, box.bottom];
  for (let parent = parentOf(element); parent; parent = parentOf(parent)) {
    right += parent.scrollLeft;
    bottom += parent.scrollTop;
  }
  return bottom <= 0 || (right <= 0 && style.direction === "ltr");
}

// An empty box may hold nothing but layers that are placed elsewhere, and so clip nothing.
const overflows = (element) =>
  element.scrollHeight > element.clientHeight || element.scrollWidth > element.clientWidth;

function isShown(element, screen) {
  if (!element.checkVisibility({ visibilityProperty: true })) return false;
  for (let each = element; each && each !== document.documentElement; each = parentOf(each)) {
    if (drawnNowhere(each, styleOf(each), boxOf(each), screen)) return false;
  }
  return true;
}

function isBackdrop(element, screen) {
  const { position, zIndex } = styleOf(element);
  if ((position !== "fixed" && position !== "absolute") || Number(zIndex) < 0) return false;
  const height = position === "fixed" ? screen.height : document.documentElement.scrollHeight;
  const box = boxOf(element);
  const SCROLLBAR = 20;
  return (
    box.left <= 0 && box.top <= 0 && box.right >= screen.width - SCROLLBAR && box.height >= height - SCROLLBAR
  );
}

function stackAt(x, y, root = document) {
  return root.elementsFromPoint(x, y).flatMap((element) => {
    if (element.getRootNode() !== root) return [];
    return element.shadowRoot ? [...stackAt(x, y, element.shadowRoot), element] : [element];
  });
}

function middleOnScreen(box, screen) {
  const x = (Math.max(box.left, 0) + Math.min(box.right, screen.width)) / 2;
  const y = (Math.max(box.top, 0) + Math.min(box.bottom, screen.height)) / 2;
  return [x, y];
}

// The topmost thing that shuts off the rest: a modal dialog, or a sheet laid over the whole screen.
function findCover(screen) {
  const stack = stackAt(screen.width / 2, screen.height / 2);
  const page = [document.body, document.documentElement];
  const cover = stack.find(
    (element) => element.matches("dialog:modal") || (!page.includes(element) && isBackdrop(element, screen)),
  );
  const declared = [...document.querySelectorAll("dialog:modal, [aria-modal=true]")].findLast((dialog) => {
    const box = boxOf(dialog);
    return (
      onScreen(box, screen) &&
      isShown(dialog, screen) &&
      contains(dialog, elementAt(...middleOnScreen(box, screen)))
    );
  });
  return declared && (!cover || contains(cover, declared)) ? declared : (cover ?? null);
}

function layerOf(element) {
  let layer = 0;
  for (; element; element = parentOf(element)) layer = Number(styleOf(element).zIndex) || layer;
  return layer;
}

// Whether an element is the cover or lies over it, as a dialog beside its backdrop does.
function risesAbove(cover, element, style, box, screen) {
  if (element === cover) return true;
  if (style.position === "static" && style.zIndex === "auto" && style.transform === "none") return false;
  if (cover.matches("dialog:modal") || contains(element, cover)) return false;
  if (onScreen(box, screen) && box.width && box.height) {
    const stack = stackAt(...middleOnScreen(box, screen));
    const [own, covers] = [stack.indexOf(element), stack.indexOf(cover)];
    if (own >= 0 && covers >= 0) return own < covers;
  }
  const [own, covers] = [layerOf(element), layerOf(cover)];
  const follows = cover.compareDocumentPosition(element) & Node.DOCUMENT_POSITION_FOLLOWING;
  return own > covers || (own === covers && !!follows);
}
