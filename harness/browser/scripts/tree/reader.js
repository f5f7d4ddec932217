// Walks the document as it is drawn, through shadow roots and slots, and builds the tree.

const DEEPEST = 60;
const UNREAD_TAGS = words("script style noscript template head defs title desc symbol datalist");
const OPAQUE_TAGS = words("img canvas video audio object embed progress meter");
const STRUCK_TAGS = words("del s strike");

// Styles are asked about only where a number, such as a price, is at stake.
const isStruck = ({ element, tag, style }) =>
  STRUCK_TAGS.has(tag) ||
  (/\d/.test(firstChildOf(element)?.data ?? "") && style.textDecorationLine.includes("line-through"));

// What an element's ancestors mean for it.
class Scope {
  constructor(outer, pointer) {
    this.pointer = pointer;
    this.behindModal = outer.behindModal ?? false;
    this.inControl = outer.inControl ?? false;
    this.inPopup = outer.inPopup ?? false;
    this.inLabel = outer.inLabel ?? false; // Its words are already its field's name.
    this.depth = outer.depth ?? 0;
    this.itemised = false;
    this.inRow = false; // Its children stand side by side although CSS calls them blocks.
  }
}

function readDocument() {
  const screen = screenSize();
  const cover = findCover(screen);
  const nodes = new Reader(screen, cover).read();
  // A bare veil, as while a page loads, is no dialog, and what is under it says more than nothing.
  return cover && !nodes.length ? new Reader(screen, null).read() : nodes;
}

class Reader {
  clickables = new Clickables();
  labels = new Map();
  hoverTriggers = new Set();
  wordedByStyle = new Set();
  cellsAbove = new Map();
  controls = [];
  textsRead = 0;

  constructor(screen, cover) {
    this.screen = screen;
    this.cover = cover;
  }

  read() {
    const nodes = [];
    const root = bodyOf(document) ?? document.documentElement;
    this.survey(document);
    if (root) this.visit(root, nodes, new Scope({ behindModal: !!this.cover }, false));
    endText(nodes);
    tieLabels(nodes);
    return nodes;
  }

  survey(root) {
    for (const trigger of hoverTriggersIn(root, this.screen)) this.hoverTriggers.add(trigger);
    for (const element of wordedByStyleIn(root)) this.wordedByStyle.add(element);
    for (const label of root.querySelectorAll("label")) {
      const { control } = label;
      if (control) this.labels.set(control, [...(this.labels.get(control) ?? []), label]);
    }
  }

  labelOf(element) {
    const labels = this.labels.get(element);
    return declaredName(element) || (labels ? tidy(labels.map(textOfLabel).join(" ")) : "");
  }

  visit(element, nodes, outer) {
    const tag = element.localName;
    if (UNREAD_TAGS.has(tag) || element.inert === true) return;
    const style = styleOf(element);
    const { display } = style;
    if (display === "none") return;
    if (tag === "br") return breakLine(nodes);
    const box = boxOf(element);
    const hidden = drawnNowhere(element, style, box, this.screen, display);
    if (hidden && !this.isStyledOver(element, tag, box)) return;

    const scope = new Scope(outer, style.cursor === "pointer");
    scope.behindModal &&= !risesAbove(this.cover, element, style, box, this.screen);
    scope.inRow = display.endsWith("flex") && style.flexDirection === "row";
    if ((outer.inControl || outer.pointer) && hangsFromParent(element, style, box)) {
      scope.inControl = false;
      scope.inPopup = true;
    }
    const inView = display === "contents" || onScreen(box, this.screen);
    const seen = { element, tag, style, box, inView, scope, outer, visible: style.visibility === "visible" };
    const flow = flowOf(seen, display);
    flow?.(nodes);
    const controlsBefore = this.controls.length;
    if (seen.visible && !scope.behindModal) this.visitShown(seen, nodes);
    else if (!FIELD_TAGS.has(tag)) this.visitChildren(seen, nodes);
    if (this.hoverTriggers.has(element)) noteHover(this.controls[controlsBefore]);
    flow?.(nodes);
  }

  visitChildren(seen, nodes) {
    const { element, tag, style, scope } = seen;
    if (OPAQUE_TAGS.has(tag) || style.contentVisibility === "hidden") return;
    const { shadowRoot } = element;
    if (shadowRoot) this.survey(shadowRoot);
    let readable;
    const visitChild = (child) => {
      const type = child.nodeType;
      if (type === ELEMENT) this.visit(child, nodes, scope);
      else if (type === TEXT && seen.visible && !scope.behindModal && !scope.inLabel) {
        const text = child.data;
        if (!/\S/.test(text)) addText(nodes, text, seen.inView);
        else if ((readable ??= style.fontSize !== "0px")) this.addWords(nodes, text, seen.inView, child);
      }
    };
    const worded = this.wordedByStyle.has(element) && seen.visible && !scope.behindModal;
    if (worded) this.addDrawn(seen, nodes, "::before");
    if (tag === "slot" && element.assignedNodes().length) element.assignedNodes().forEach(visitChild);
    else if (tag === "details" && !element.open)
      element.querySelectorAll(":scope > summary").forEach(visitChild);
    else
      for (let child = firstChildOf(shadowRoot ?? element); child; child = nextSiblingOf(child))
        visitChild(child);
    if (worded) this.addDrawn(seen, nodes, "::after");
  }

  addWords(nodes, text, inView, source) {
    this.textsRead++;
    addText(nodes, text, inView, source);
  }

  addDrawn({ element, inView }, nodes, part) {
    const text = drawnPart(element, part);
    if (hasWords(text)) this.addWords(nodes, ` ${text} `, inView);
  }

  visitShown(seen, nodes) {
    const { element, tag, style, scope, outer, inView } = seen;
    if (tag === "iframe" || tag === "frame" || (tag === "object" && keyOfFrameElement.has(element))) {
      const frame = node("iframe", declaredName(element) || hintOf(element), inView);
      frame.element = element;
      return addNode(nodes, frame);
    }
    if (tag === "img" && element.useMap) {
      for (const area of areasOf(element)) if (area.href) this.addControl(nodes, areaNode(area, inView));
    }
    const role = roleOf(element, tag);
    if (FIELD_TAGS.has(tag) || (role === "textbox" && element.isContentEditable)) {
      return this.addControl(nodes, fieldNode(element, tag, role, this.labelOf(element), inView));
    }
    if (tag === "label" && this.visitLabel(seen, nodes)) return;
    if (CONTROL_ROLES.has(role)) {
      scope.inControl = true;
      const built = this.gather(seen, role);
      finishControl(built, element, tag, this.labelOf(element));
      return this.addControl(nodes, built);
    }
    let sign = this.clickables.signOf(element, tag, style, scope, outer);
    if (this.cover && this.isModalFrame(element, sign)) sign = Sign.NONE;
    else if (!sign && !role && !scope.inControl && attribute(element, "tabindex") === "0") sign = Sign.HINTED;
    if (!sign && !scope.inControl && tag !== "body" && this.opensOnHover(element)) sign = Sign.HINTED;
    if (sign || (role && scope.depth <= DEEPEST && !scope.inLabel))
      this.visitContainer(seen, nodes, role, sign);
    else this.visitPlain(seen, nodes);
  }

  // The node for an element, with its children but as yet no name.
  gather(seen, role) {
    const built = node(role, "", seen.inView);
    const controlsBefore = this.controls.length;
    seen.scope.depth++;
    seen.scope.inLabel = false;
    if (seen.scope.inControl) seen.scope.inPopup = false;
    this.visitChildren(seen, built.children);
    endText(built.children);
    const { element, tag } = seen;
    if (tag === "td" || tag === "th") {
      if (element.colSpan !== 1 || element.rowSpan !== 1) built.spans = [element.colSpan, element.rowSpan];
    } else if (tag === "tr") {
      const group = element.parentNode;
      if (!this.cellsAbove.has(group)) this.cellsAbove.set(group, []);
      built.children = spreadCells(built.children, this.cellsAbove.get(group));
    }
    if (this.controls.length > controlsBefore) {
      notePair(built.children, 0);
      tieLabels(built.children);
    }
    return built;
  }

  visitContainer(seen, nodes, role, sign) {
    const { element, tag } = seen;
    const controlsBefore = this.controls.length;
    if (sign === Sign.POINTER && hasOwnText(element)) seen.scope.inPopup = false;
    const built = this.gather(seen, role || "clickable");
    if (sign && worthAnId(built, sign, this.controls.length - controlsBefore, seen.box)) {
      finishClickable(built, element, tag);
      return this.addControl(nodes, built);
    }
    nameContainer(built, element, tag);
    addContainer(nodes, built);
  }

  // An element with no role adds no node of its own.
  visitPlain(seen, nodes) {
    const { element, tag, scope, inView } = seen;
    if (tag === "label") endText(nodes);
    if (tag === "pre") beginPreformatted(nodes, inView);
    const textsBefore = this.textsRead;
    const start = nodes.length;
    if (tag === "svg" && !scope.inControl && !scope.inLabel) {
      const name = declaredName(element) || tidy(element.querySelector(":scope > title")?.textContent ?? "");
      if (name) addNode(nodes, node("img", name, inView));
    }
    if (isStruck(seen)) {
      const struck = [];
      this.visitChildren(seen, struck);
      addStruck(nodes, struck);
    } else this.visitChildren(seen, nodes);
    if (!scope.inControl && nodes.length === start && this.textsRead === textsBefore)
      this.describeWordless(seen, nodes);
    notePair(nodes, start);
    if (tag !== "label") return;
    endText(nodes);
    if (nodes.length > start) nodes[nodes.length - 1].isLabel = true;
  }

  // A tick or a row of stars says what it means only in its label or tooltip.
  describeWordless({ element, box, inView }, nodes) {
    if (!box.width || !box.height) return;
    const drawn = firstChildOf(element) ? "" : drawnText(element);
    if (hasWords(drawn)) return this.addWords(nodes, drawn, inView);
    const name = declaredName(element) || hintOf(element);
    if (name) addNode(nodes, node("img", name, inView));
  }

  // A label lends its words to its field. If that is hidden, as a restyled tick box is, it stands in for it.
  visitLabel(seen, nodes) {
    const label = seen.element;
    const { control } = label;
    if (!control || !FIELD_TAGS.has(control.localName)) return false;
    const shown = isShown(control, this.screen);
    if (!shown && !UNTYPED_INPUTS.has(control.type)) return false;
    const name = this.labelOf(control);
    if (!shown && this.labels.get(control)?.[0] === label) {
      const field = fieldNode(control, "input", roleOf(control, "input"), name, seen.inView);
      field.element = label;
      this.addControl(nodes, field);
    }
    seen.scope.inLabel = says(name, tidy(textOfLabel(label)));
    seen.scope.inControl = true;
    this.visitChildren(seen, nodes);
    return true;
  }

  addControl(nodes, control) {
    this.controls.push(control);
    addNode(nodes, control);
  }

  // A transparent field still takes the clicks over a drawing of itself, or the keys in a terminal.
  isStyledOver(element, tag, box) {
    if (element === document.activeElement && isFillable(element)) return true;
    if (tag !== "select" && !(tag === "input" && UNTYPED_INPUTS.has(element.type))) return false;
    if (box.width <= 1 || box.height <= 1 || box.right < 0) return false;
    return tag === "select" || !this.labels.get(element)?.some((label) => isShown(label, this.screen));
  }

  // A backdrop and the dialog on it listen for clicks only to tell inside from outside.
  isModalFrame(element, sign) {
    if (element === this.cover) return !!element.firstElementChild;
    return sign === Sign.LISTENS && parentOf(element) === this.cover && !!element.querySelector("button");
  }

  opensOnHover(element) {
    if (this.hoverTriggers.has(element)) return true;
    return listensForHover(element) && !hintOf(element); // Otherwise hovering only shows that hint.
  }
}
