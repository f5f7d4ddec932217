// Walks the document as it is drawn, through shadow roots and slots, and builds the tree.

const DEEPEST = 60;
const MOST_CONTROLS_IN_AN_ITEM = 6;
const LONGEST_CLICKABLE_NAME = 300;
const UNREAD_TAGS = words("script style noscript template head defs title desc symbol datalist");
const OPAQUE_TAGS = words("img canvas video audio object embed progress meter");
const NAMED_BY_CONTENT = words("heading cell gridcell columnheader rowheader");
const ITEM_ROLES = words("clickable listitem row cell gridcell columnheader rowheader article heading");
const ONLY_IF_NAMED = words("form group tabpanel toolbar article search");

class Reader {
  screen = { width: innerWidth, height: innerHeight };
  cover = findCover(this.screen);
  delegates = new Set([...delegatesOf(window), ...delegatesOf(document)]);
  labels = new Map();
  hoverTriggers = new Set();
  controlsSeen = 0;

  read() {
    const nodes = [];
    const root = document.body ?? document.documentElement;
    const scope = { behind: !!this.cover, pointer: false, inControl: false, muted: false, depth: 0, itemised: false };
    this.survey(document);
    if (root) this.visit(root, nodes, scope);
    endText(nodes);
    tieLabels(nodes);
    return nodes;
  }

  survey(root) {
    for (const trigger of hoverTriggersIn(root, this.screen)) this.hoverTriggers.add(trigger);
    for (const label of root.querySelectorAll("label")) {
      const { control } = label;
      if (control) this.labels.set(control, [...(this.labels.get(control) ?? []), label]);
    }
  }

  visitChildren(element, tag, style, nodes, scope, inView) {
    if (OPAQUE_TAGS.has(tag) || style.contentVisibility === "hidden") return;
    const { shadowRoot } = element;
    if (shadowRoot) this.survey(shadowRoot);
    let children = (shadowRoot ?? element).childNodes;
    if (tag === "slot" && element.assignedNodes().length) children = element.assignedNodes();
    if (tag === "details" && !element.open) children = element.querySelectorAll(":scope > summary");
    let readable;
    for (let index = 0; index < children.length; index++) {
      const child = children[index];
      const type = child.nodeType;
      if (type === Node.ELEMENT_NODE) this.visit(child, nodes, scope);
      else if (type === Node.TEXT_NODE && !scope.behind && !scope.muted) {
        readable ??= style.visibility === "visible" && style.fontSize !== "0px";
        if (readable) addText(nodes, child.data, inView);
      }
    }
  }

  visit(element, nodes, outer) {
    const tag = element.localName;
    if (UNREAD_TAGS.has(tag) || element.inert === true) return;
    const style = styleOf(element);
    const { display } = style;
    if (display === "none") return;
    if (tag === "br") return breakLine(nodes);
    const box = boxOf(element);
    if (drawnNowhere(element, style, box, this.screen) && !this.isStyledOver(element, tag, box)) return;
    const scope = { ...outer, pointer: style.cursor === "pointer", itemised: false };
    scope.behind &&= !risesAbove(this.cover, element, style, box, this.screen);
    const inView = display === "contents" || onScreen(box, this.screen);
    const block = !display.startsWith("inline") && display !== "contents";
    const spaced = display.startsWith("inline-") && element.textContent.length !== 1;
    if (block) endLine(nodes);
    else if (spaced) addText(nodes, " ", false);
    if (scope.behind || style.visibility !== "visible") {
      if (!FIELD_TAGS.has(tag)) this.visitChildren(element, tag, style, nodes, scope, inView);
    } else this.visitShown(element, tag, style, nodes, scope, outer, inView);
    if (block || tag === "text") endLine(nodes);
    else if (spaced) addText(nodes, " ", false);
  }

  visitShown(element, tag, style, nodes, scope, outer, inView) {
    if (tag === "iframe" || tag === "frame") {
      const frame = node("iframe", declaredName(element) || hintOf(element), inView);
      frame.element = element;
      return addNode(nodes, frame);
    }
    const role = roleOf(element, tag);
    if (FIELD_TAGS.has(tag) || (role === "textbox" && element.isContentEditable)) {
      return addNode(nodes, this.field(element, tag, role, inView));
    }
    if (tag === "label" && this.visitLabel(element, style, nodes, scope, inView)) return;
    const listens = listensForClicks(element);
    const delegates = listens ? delegatesOf(element) : [];
    for (const delegate of delegates) this.delegates.add(delegate);
    const isControl = CONTROL_ROLES.has(role);
    const isPage = tag === "body" || tag === "html" || (element === this.cover && element.childElementCount > 0);
    const pointed = scope.pointer && (!outer.pointer || outer.itemised);
    const marked = pointed || outer.itemised || this.delegates.has(element);
    scope.itemised = !isControl && !delegates.length && (listens || marked) && holdsItems(element, tag, listens && !scope.pointer);
    const direct = listens && !delegates.length && !scope.itemised && !style.cursor.endsWith("-resize");
    const focusable = !role && attribute(element, "tabindex") === "0";
    const clickable = !isControl && !isPage && !scope.itemised && (direct || (!outer.inControl && (marked || focusable)));
    if (isControl) scope.inControl = true;
    if (isControl || clickable) scope.muted = false;

    if (!isControl && !clickable && (!role || scope.depth > DEEPEST)) {
      return this.visitPlain(element, tag, style, nodes, scope, inView);
    }
    const built = node(role || "clickable", "", inView);
    scope.depth++;
    const controlsBefore = this.controlsSeen;
    this.visitChildren(element, tag, style, built.children, scope, inView);
    endText(built.children);
    const controls = this.controlsSeen - controlsBefore;
    if (controls) {
      notePair(built.children, 0);
      tieLabels(built.children);
    }
    if (isControl) this.finishControl(built, element, tag);
    else if (clickable && worthAnId(built, controls, pointed)) this.finishClickable(built, element, tag);
    else if (!controls && !outer.inControl && this.opensOnHover(element)) this.finishClickable(built, element, tag);
    else return this.addContainer(nodes, built, element, tag, scope);
    addNode(nodes, built);
  }

  // An element with no role adds no node, unless it turns out to open something on hover.
  visitPlain(element, tag, style, nodes, scope, inView) {
    const hovers = !scope.inControl && this.opensOnHover(element);
    if (hovers || tag === "pre" || tag === "label") endText(nodes);
    const [start, controlsBefore] = [nodes.length, this.controlsSeen];
    if (tag === "pre") nodes.push(Object.assign(node("text", "", inView), { open: true, preformatted: true }));
    if (tag === "svg" && !scope.inControl && !scope.muted) {
      const name = declaredName(element) || tidy(element.querySelector(":scope > title")?.textContent ?? "");
      if (name) addNode(nodes, node("img", name, inView));
    }
    this.visitChildren(element, tag, style, nodes, scope, inView);
    if (this.controlsSeen > controlsBefore) notePair(nodes, start);
    if (tag === "label") {
      endText(nodes);
      if (nodes.length > start) nodes[nodes.length - 1].isLabel = true;
    }
    if (this.controlsSeen > controlsBefore || !hovers || tag === "body") return;
    endText(nodes);
    const built = node("clickable", "", inView, nodes.splice(start));
    this.finishClickable(built, element, tag);
    nodes.push(built);
  }

  // A label lends its words to its field. If the field is hidden, as a restyled tick box is, it stands in for it.
  visitLabel(label, style, nodes, scope, inView) {
    const { control } = label;
    if (!control || !FIELD_TAGS.has(control.localName)) return false;
    const shown = isShown(control, this.screen);
    if (!shown && !UNTYPED_INPUTS.has(control.type)) return false;
    if (!shown && this.labels.get(control)?.[0] === label) {
      const field = this.field(control, "input", roleOf(control, "input"), inView);
      field.element = label;
      addNode(nodes, field);
    }
    scope.muted = says(this.labelOf(control), tidy(textOfLabel(label)));
    scope.inControl = true;
    this.visitChildren(label, "label", style, nodes, scope, inView);
    return true;
  }

  // A transparent field laid over a drawing of itself still takes the clicks.
  isStyledOver(element, tag, box) {
    if (element === document.activeElement && isFillable(element)) return true; // As in terminals and editors.
    if (tag !== "select" && !(tag === "input" && UNTYPED_INPUTS.has(element.type))) return false;
    if (box.width <= 1 || box.height <= 1 || box.right < 0) return false;
    return tag === "select" || !this.labels.get(element)?.some((label) => label.checkVisibility());
  }

  opensOnHover(element) {
    if (this.hoverTriggers.has(element)) return true;
    return listensForHover(element) && !hintOf(element); // Otherwise hovering only shows that hint.
  }

  labelOf(element) {
    return declaredName(element) || tidy((this.labels.get(element) ?? []).map(textOfLabel).join(" "));
  }

  field(element, tag, role, inView) {
    const field = node(role, this.labelOf(element), inView);
    const isButton = role === "button" && element.type !== "file";
    if (isButton) field.name ||= tidy(element.value) || (element.type === "image" ? iconName(element) : element.type);
    field.placeholder = tidy(attribute(element, "placeholder") ?? attribute(element, "data-placeholder") ?? "");
    field.unlabelled = !field.name;
    field.name ||= field.placeholder || hintOf(element) || asWords(attribute(element, "name") || element.id);
    for (const option of tag === "select" ? element.options : (element.list?.options ?? [])) {
      if (option.hidden) continue;
      const choice = node("option", tidy(tag === "select" ? option.label : option.value), inView);
      if (option.matches(":disabled") && !element.disabled) choice.states = ["disabled"];
      field.children.push(choice);
    }
    this.makeControl(field, element, tag);
    return field;
  }

  makeControl(built, element, tag) {
    this.controlsSeen++;
    built.element = element;
    built.value = valueOf(element, tag);
    built.states = statesOf(element, tag, built.role);
  }

  finishControl(built, element, tag) {
    built.name = this.labelOf(element);
    const shown = built.role === "combobox" && built.name && !countControls(built.children) ? flatten(built.children.splice(0)) : "";
    built.element = element;
    dropInnerLink(built);
    nameFromContent(built);
    if (!hasWords(built.name)) built.name = hintOf(element) || built.name || iconName(element);
    this.makeControl(built, element, tag);
    if (shown && shown !== built.name) built.value = shown;
    if (tag === "a" && typeof element.href === "string" && /^(?!javascript:)./.test(element.href)) {
      if (attribute(element, "href") !== "#") built.url = element.href;
    }
  }

  finishClickable(built, element, tag) {
    const structural = built.role === "row" || CELL_ROLES.has(built.role) || built.role === "heading";
    if (!structural) built.role = "clickable";
    if (built.role !== "row" && flatten(built.children).length <= LONGEST_CLICKABLE_NAME) {
      built.name = declaredName(element);
      nameFromContent(built);
      if (!hasWords(built.name) && !built.children.length) built.name = hintOf(element) || built.name || iconName(element);
    }
    this.makeControl(built, element, tag);
    if (this.hoverTriggers.has(element)) built.states.push("opens on hover");
  }

  addContainer(nodes, built, element, tag, scope) {
    const { role, children } = built;
    if (role === "row") tieCells(children);
    else if (NAMED_BY_CONTENT.has(role)) {
      if (children.length === 1 && children[0].role === "text") built.name = children.pop().name;
    } else if (role !== "listitem" && role !== "clickable") {
      built.name = this.labelOf(element);
      if (role === "img" && !scope.muted) built.name ||= hintOf(element);
      if (tag === "fieldset" && element.firstElementChild?.localName === "legend" && children[0]?.role === "text") {
        built.name ||= children[0].name;
      }
      if (role === "progressbar" || role === "meter") built.value = valueOf(element, tag);
      dropEcho(built);
    }
    const empty = !children.length && built.value === null && !(built.name && (role === "img" || role === "heading"));
    if (role === "row" ? children.every((cell) => !cell.name && !cell.children.length) : empty && !CELL_ROLES.has(role)) return;
    const needless = role === "clickable" || (!built.name && ONLY_IF_NAMED.has(role)) || ((role === "listitem" || role === "list") && children.length === 1);
    if (!needless) return addNode(nodes, built);
    for (const child of children) addNode(nodes, child);
  }
}

// A list or grid with one listener for all its items: the items are what a person clicks.
function holdsItems(element, tag, listensUnmarked) {
  if (["ul", "ol", "table", "tbody"].includes(tag)) return true;
  const first = element.firstElementChild;
  const second = first?.nextElementSibling;
  if (!second || first.localName !== second.localName || tag === "tr" || tag === "body") return false;
  const keyed = (item) => item.getAttributeNames().some((name) => /^data-(?!v-)/.test(name));
  return (keyed(first) && keyed(second)) || (listensUnmarked && !!first.classList[0] && first.classList[0] === second.classList[0]);
}

// A wrapper that only passes clicks on to the controls inside it needs no id of its own.
function worthAnId(built, controls, pointed) {
  if (!controls) return true;
  const isItem = ITEM_ROLES.has(built.role) && controls <= MOST_CONTROLS_IN_AN_ITEM;
  if (!pointed && !(isItem && flatten(built.children).length <= LONGEST_CLICKABLE_NAME)) return false;
  const hasOwnWords = (each) => !each.element && (!!each.name || each.children.some(hasOwnWords));
  return built.children.some(hasOwnWords);
}
