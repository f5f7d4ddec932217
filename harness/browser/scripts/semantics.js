// An element's role, name, value and states.

const words = (text) => new Set(text.split(" "));
const attribute = Function.prototype.call.bind(Element.prototype.getAttribute);

const CONTROL_ROLES = words(
  "link button checkbox radio switch tab menuitem menuitemcheckbox menuitemradio option treeitem " +
    "textbox searchbox combobox spinbutton slider",
);
const CONTAINER_ROLES = words(
  "heading table grid treegrid row cell gridcell columnheader rowheader list listitem dialog alertdialog alert " +
    "status navigation main banner contentinfo complementary search form group radiogroup menu menubar listbox " +
    "tablist tabpanel tree toolbar tooltip article progressbar meter img",
);
const CELL_ROLES = words("cell gridcell columnheader rowheader");
const TOGGLE_ROLES = words("checkbox radio switch");
const FIELD_TAGS = words("input select textarea");
const UNTYPED_INPUTS = words("button submit reset image checkbox radio file hidden");

const ROLE_OF_TAG = new Map(
  Object.entries({
    button: "button", summary: "button", textarea: "textbox", table: "table", tr: "row", td: "cell",
    h1: "heading", h2: "heading", h3: "heading", h4: "heading", h5: "heading", h6: "heading",
    ul: "list", ol: "list", li: "listitem", dialog: "dialog", nav: "navigation", main: "main",
    aside: "complementary", form: "form", fieldset: "group", article: "article", img: "img",
    progress: "progressbar", meter: "meter",
  }),
);
const ROLE_OF_INPUT = new Map(
  Object.entries({
    button: "button", submit: "button", reset: "button", image: "button", file: "button", checkbox: "checkbox",
    radio: "radio", range: "slider", number: "spinbutton", search: "searchbox",
  }),
);
const FORMAT_OF_INPUT = new Map(
  Object.entries({
    date: "YYYY-MM-DD", time: "HH:MM", "datetime-local": "YYYY-MM-DDTHH:MM", month: "YYYY-MM",
    week: "YYYY-Www", color: "#rrggbb",
  }),
);

// Icon fonts draw with private-use characters, which say nothing as text.
const tidy = (text) => text.replace(/[\s\u200b\ue000-\uf8ff]+/g, " ").trim();
const hasWords = (text) => /[\p{L}\p{N}]/u.test(text);

const isEditingHost = (element) =>
  element.isContentEditable === true && (element === document.body || !element.parentElement?.isContentEditable);

function roleOf(element, tag) {
  const declared = attribute(element, "role")?.trim().split(" ")[0];
  if (CONTROL_ROLES.has(declared)) return declared;
  if (tag === "input") return element.list ? "combobox" : (ROLE_OF_INPUT.get(element.type) ?? "textbox");
  if (tag === "select") return element.multiple || element.size > 1 ? "listbox" : "combobox";
  if (tag === "a" && (element.hasAttribute("href") || element.hasAttribute("xlink:href"))) return "link";
  if ((tag === "body" || attribute(element, "contenteditable") !== null) && isEditingHost(element)) return "textbox";
  const native = tag === "th" ? (element.scope === "row" ? "rowheader" : "columnheader") : ROLE_OF_TAG.get(tag);
  if (CONTROL_ROLES.has(native)) return native;
  if (CONTAINER_ROLES.has(declared)) return declared;
  return declared === "presentation" || declared === "none" ? "" : (native ?? "");
}

function labelledBy(element) {
  const ids = attribute(element, "aria-labelledby")?.split(/\s+/) ?? [];
  return ids.map((id) => element.getRootNode().getElementById(id)).filter((label) => label);
}

function textOfLabel(label) {
  if (label.nodeType === Node.TEXT_NODE) return label.data;
  if (label.nodeType !== Node.ELEMENT_NODE || FIELD_TAGS.has(label.localName)) return " ";
  let text = label.localName === "img" ? label.alt : "";
  for (const child of label.localName === "slot" ? label.assignedNodes({ flatten: true }) : label.childNodes) {
    const display = child.nodeType === Node.ELEMENT_NODE ? styleOf(child).display : "inline";
    if (display !== "none") text += display === "inline" ? textOfLabel(child) : ` ${textOfLabel(child)} `;
  }
  return text || " ";
}

const declaredName = (element) =>
  tidy(labelledBy(element).map(textOfLabel).join(" ")) || tidy(attribute(element, "aria-label") ?? "");

function hintOf(element) {
  for (const name of ["title", "alt", "data-tooltip-content", "data-tooltip", "data-original-title", "data-title"]) {
    const hint = tidy(attribute(element, name) ?? "");
    if (hint) return hint;
  }
  return "";
}

const ICON_CLASS = /(?:^|\s)(?:[\w-]*icons?|fa|bi|mdi|ti|ri|lucide|feather)[-_]+([a-z][\w-]*)/gi;
const ICON_STYLE = /^(solid|regular|light|brands|fw|lg|sm|xs|small|large|only|button|btn|wrapper|container|left|right)$/;
const FILLER = words("ui btn button icon svg img js fa fas far item clickable active link tw");

const asWords = (identifier) =>
  identifier.replace(/([a-z])([A-Z])/g, "$1 $2").split(/[^\p{L}\p{N}]+/u).filter((word) => word && !FILLER.has(word)).slice(0, 4).join(" ");

function fileNameOf(element) {
  const style = styleOf(element);
  const drawn = /url\("(.+?)"\)/.exec(`${style.content} ${style.backgroundImage} ${style.maskImage}`)?.[1];
  const address = drawn ?? attribute(element, "src") ?? (element.localName === "use" ? element.href.baseVal : "");
  if (!address || address.startsWith("data:")) return "";
  return asWords((address.split("#")[1] ?? address.split("?")[0].split("/").pop()).replace(/\.\w+$/, ""));
}

function iconClassOf(element) {
  const names = [...(attribute(element, "class") ?? "").matchAll(ICON_CLASS)].map((match) => match[1]);
  return asWords(names.find((name) => !ICON_STYLE.test(name)) ?? "");
}

function drawnText(element) {
  const drawn = ["::before", "::after"].map((part) => /^"(.*)"$/.exec(styleOf(element, part).content)?.[1] ?? "");
  return tidy(drawn.join(" "));
}

// Words kept for screen readers: drawn out of sight, but not hidden from them as a closed menu is.
function unseenText(element) {
  let text = "";
  for (const child of element.childNodes) {
    if (child.nodeType === Node.TEXT_NODE) text += child.data;
    if (child.nodeType !== Node.ELEMENT_NODE) continue;
    if (child.localName === "title") text += child.textContent;
    else if (child.checkVisibility({ visibilityProperty: true, opacityProperty: true })) {
      if (styleOf(child).fontSize !== "0px" || child.closest("a, button")) text += ` ${unseenText(child)}`;
    }
  }
  return text;
}

// The best that can be said of a control that shows no words.
function iconName(element) {
  const parts = [element, ...[...element.querySelectorAll("*")].slice(0, 8).filter((part) => part.checkVisibility())];
  const clues = [
    (part) => tidy(attribute(part, "aria-label") ?? "") || hintOf(part),
    (part) => (part === element && (styleOf(part).fontSize !== "0px" || part.matches("a, button")) ? tidy(unseenText(part)) : ""),
    (part) => (hasWords(drawnText(part)) ? drawnText(part) : ""),
    iconClassOf,
    (part) => asWords(attribute(part, "data-icon") ?? attribute(part, "data-action") ?? ""),
    fileNameOf,
    drawnText,
    (part) => (part === element ? colourName(part) : ""),
    (part) => asWords(attribute(part, "name") ?? attribute(part, "id") ?? ""),
    (part) => asWords(attribute(part, "class") ?? ""),
  ];
  for (const clue of clues) {
    for (const part of parts) {
      const name = clue(part);
      if (name) return name;
    }
  }
  return "";
}

// A swatch or a drawn shape is known by its colour.
function colourName(element) {
  if (element instanceof SVGGeometryElement) {
    const colour = attribute(element, "fill") ?? element.style.fill;
    return tidy(`${colour} ${element.localName} ${element.id}`);
  }
  return attribute(element, "data-color") ?? element.style?.backgroundColor ?? "";
}

function isFillable(element) {
  const tag = element.localName;
  if (tag === "textarea" || tag === "input") return !UNTYPED_INPUTS.has(element.type) && !element.readOnly;
  return element.isContentEditable === true;
}

const isDisabled = (element) => element.matches(":disabled") || !!element.closest("[aria-disabled=true]");

// A "show password" switch changes the field's type, and must not unmask it.
const passwordFields = new WeakSet();

function valueOf(element, tag) {
  if (tag === "select") return [...element.selectedOptions].map((option) => tidy(option.label)).join(", ");
  if (tag === "progress" || tag === "meter") return String(element.value);
  if (tag !== "input" && tag !== "textarea") {
    if (element.isContentEditable) return element.innerText.trim();
    return attribute(element, "aria-valuetext") ?? attribute(element, "aria-valuenow");
  }
  if (element.type === "file") return [...element.files].map((file) => file.name).join(", ");
  if (UNTYPED_INPUTS.has(element.type)) return null;
  if (element.type === "password" || styleOf(element).webkitTextSecurity !== "none") passwordFields.add(element);
  return passwordFields.has(element) && element.value ? "••••••••" : element.value;
}

// Fields whose form has been submitted, or that the agent has filled: only then is being invalid news.
const triedFields = new WeakSet();

function invalidState(element) {
  if (element.willValidate && !element.validity.valid) {
    if (triedFields.has(element) || element.validity.customError || element.matches(":user-invalid")) {
      return passwordFields.has(element) && element.validity.typeMismatch ? "invalid" : `invalid: ${element.validationMessage}`;
    }
  }
  const declared = attribute(element, "aria-invalid");
  return declared && declared !== "false" ? "invalid" : null;
}

// Widgets built without ARIA keep their state in a class name.
function markedByClass(element, role) {
  if (element.matches("input, select, textarea, [aria-selected], [aria-expanded], [aria-checked]")) return null;
  const classes = attribute(element, "class") ?? "";
  if (/(^|\s)(is-)?checked(\s|$)/.test(classes)) return "checked";
  const chosen = role === "clickable" || role === "link" || role === "button" || role === "tab";
  return chosen && /(^|\s)(is-|\S+--)?(active|selected|current)(\s|$)/.test(classes) ? "selected" : null;
}

function statesOf(element, tag, role) {
  const states = [];
  const aria = (name) => attribute(element, `aria-${name}`);
  const disabled = isDisabled(element);
  if (!disabled && isFillable(element)) states.push("editable");
  if (element.indeterminate || aria("checked") === "mixed") states.push("mixed");
  else if (element.checked === true || aria("checked") === "true") states.push("checked");
  if (aria("pressed") === "true") states.push("pressed");
  if (aria("selected") === "true") states.push("selected");
  else if (!states.length && markedByClass(element, role)) states.push(markedByClass(element, role));
  if (aria("current") && aria("current") !== "false") states.push("current");
  const expanded = tag === "summary" ? String(element.parentElement?.open) : aria("expanded");
  if ((expanded === "true" || expanded === "false") && !(role === "tab" && aria("selected"))) states.push(expanded === "true" ? "expanded" : "collapsed");
  if (disabled) states.push("disabled");
  if (role === "link" || role === "clickable") return states;
  if (states.includes("editable") && element.matches(":focus")) states.push("focused");
  if (element.readOnly === true || aria("readonly") === "true") states.push("readonly");
  if (element.required === true || aria("required") === "true") states.push("required");
  if (tag === "select" && element.multiple) states.push("multiple");
  if (tag === "input" && FORMAT_OF_INPUT.has(element.type)) states.push(`format: ${FORMAT_OF_INPUT.get(element.type)}`);
  if (tag === "input" && element.type === "range") states.push(`range: ${element.min || 0} to ${element.max || 100}`);
  const invalid = invalidState(element);
  if (invalid) states.push(invalid);
  return states;
}
