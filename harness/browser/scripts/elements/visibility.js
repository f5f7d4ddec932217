// What a person could see: not hidden, not clipped away, and not behind a modal.

const onScreen = (box, screen) =>
  box.bottom > 0 && box.right > 0 && box.top < screen.height && box.left < screen.width;

function elementAt(x, y) {
  let element = document.elementFromPoint(x, y);
  for (let inner; (inner = element?.shadowRoot?.elementFromPoint(x, y)) && inner !== element;)
    element = inner;
  return element;
}

const THICKEST_BORDERS = 8;
// CSS gives a placed element none of these, which spares asking for its position.
const IN_THE_FLOW = words("inline inline-block inline-flex table-row table-cell");
const CLIPPING = words("hidden clip");

// Whether an element and all inside it are drawn nowhere that scrolling could reach.
function drawnNowhere(element, style, box, screen, display = style.display) {
  if (style.opacity === "0") return true;
  if (box.width <= THICKEST_BORDERS || box.height <= THICKEST_BORDERS) {
    if (element === document.body || display === "contents" || display === "inline") return false;
    const clipped =
      (style.overflowX !== "visible" && Math.min(box.width, element.clientWidth) <= 1) ||
      (style.overflowY !== "visible" && Math.min(box.height, element.clientHeight) <= 1);
    if (clipped) return !element.firstElementChild || overflows(element);
    if (!box.width || !box.height) return style.transform.startsWith("matrix(0, 0") || style.scale === "0";
  }
  if (IN_THE_FLOW.has(display)) return false;
  const { position } = style;
  if (position === "fixed" && !onScreen(box, screen) && !element.offsetParent) return true;
  if (position !== "absolute" && position !== "fixed") return false;
  if (/^rect\((\d)px, \1px, \1px, \1px\)$/.test(style.clip) || /^inset\((50|100)%\)$/.test(style.clipPath))
    return true;
  if (position === "absolute" && box.width && box.height && slidOut(element, box)) return true;
  if (box.right > 0 && box.bottom > 0) return false;
  let [right, bottom] = [box.right, box.bottom];
  for (let parent = parentOf(element); parent; parent = parentOf(parent)) {
    right += parent.scrollLeft;
    bottom += parent.scrollTop;
  }
  return bottom <= 0 || (right <= 0 && style.direction === "ltr");
}

// Whether a placed element lies beyond an ancestor that clips it with no scroll bar, as a closed drawer does.
function slidOut(element, box) {
  for (let holder = element.offsetParent; holder && holder !== document.documentElement;) {
    const { overflowX, overflowY, position } = styleOf(holder);
    if (overflowX !== "visible" || overflowY !== "visible") {
      const edge = boxOf(holder);
      const isPage = holder === document.body; // The window does its clipping, and is not its size.
      const [left, right] = isPage ? [0, widthOf(window)] : [edge.left, edge.right];
      const beyond = (part) =>
        (CLIPPING.has(overflowX) && (part.left >= right - 1 || part.right <= left + 1)) ||
        (CLIPPING.has(overflowY) && !isPage && (part.top >= edge.bottom - 1 || part.bottom <= edge.top + 1));
      // A drawer's handle may stick out into sight.
      return beyond(box) && [...element.children].map(boxOf).every((part) => !part.width || beyond(part));
    }
    holder = position === "absolute" || position === "fixed" ? holder.offsetParent : parentOf(holder);
  }
  return false;
}

// An image map's areas have no boxes of their own: they are parts of a picture.
const areasOf = (image) =>
  image.getRootNode().querySelector(`map[name="${CSS.escape(image.useMap.slice(1))}"]`)?.areas ?? [];

function drawnBy(element) {
  if (element.localName !== "area") return element;
  const images = [...element.getRootNode().querySelectorAll("img[usemap]")];
  return images.find((image) => image.checkVisibility() && [...areasOf(image)].includes(element)) ?? element;
}

function boxesOf(element) {
  if (element.localName !== "area") return element.getClientRects();
  const image = boxOf(drawnBy(element));
  const numbers = element.coords.match(/-?[\d.]+/g)?.map(Number);
  if (!numbers) return [image];
  const [x, y, radius] = numbers;
  const corners = /^circ/i.test(element.shape) ? [x - radius, y - radius, x + radius, y + radius] : numbers;
  const [xs, ys] = [0, 1].map((axis) => corners.filter((_, index) => index % 2 === axis));
  const [left, right] = [image.left + Math.min(...xs), image.left + Math.max(...xs)];
  return [{ left, right, top: image.top + Math.min(...ys), bottom: image.top + Math.max(...ys) }];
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
