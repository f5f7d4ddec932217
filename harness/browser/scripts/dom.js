// The platform's own functions, taken before a page can replace them or a form's fields can shadow them.

const { CSS, Event, Map, MutationObserver, Node, Promise, Set, ShadowRoot, SVGGeometryElement } = window;

const unbound = (method) => Function.prototype.call.bind(method);
const getter = (owner, name) => unbound(Object.getOwnPropertyDescriptor(owner.prototype, name).get);

const ELEMENT = Node.ELEMENT_NODE;
const TEXT = Node.TEXT_NODE;
const now = Date.now;
const quote = JSON.stringify;
const nativeTimeout = setTimeout.bind(window);
const nativeClear = clearTimeout.bind(window);
const nativeFrame = requestAnimationFrame.bind(window);
const nativeListen = unbound(EventTarget.prototype.addEventListener);
const sourceOf = unbound(Function.prototype.toString);
const styleOf = getComputedStyle.bind(window);
const boxOf = unbound(Element.prototype.getBoundingClientRect);
const attribute = unbound(Element.prototype.getAttribute);
const firstChildOf = getter(Node, "firstChild");
const nextSiblingOf = getter(Node, "nextSibling");

const titleOf = getter(Document, "title");
const bodyOf = getter(Document, "body");
const [widthOf, heightOf] = ["innerWidth", "innerHeight"].map((name) =>
  unbound(Object.getOwnPropertyDescriptor(window, name).get),
);

const screenSize = () => ({ width: widthOf(window), height: heightOf(window) });
const words = (text) => new Set(text.split(" "));
const listen = (target, type, listener) =>
  nativeListen(target, type, listener, { capture: true, passive: true });

// The parent as drawn, across slots and shadow roots.
const parentOf = (node) =>
  node.assignedSlot ?? (node.parentNode instanceof ShadowRoot ? node.parentNode.host : node.parentElement);

function contains(ancestor, node) {
  while (node && node !== ancestor) node = parentOf(node);
  return !!node;
}

// A proxy keeps the function's name and length, and still prints as native code.
function intercept(owner, name, apply) {
  owner[name] = new Proxy(owner[name], { apply });
}
