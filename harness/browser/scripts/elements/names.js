// An element's name.

// Icon fonts draw with private-use characters, which say nothing as text.
const tidy = (text) => text.replace(/[\s\u200b\ue000-\uf8ff]+/g, " ").trim();
const hasWords = (text) => /[\p{L}\p{N}]/u.test(text);

// A label may be hidden as a whole and still name its field. A part that is hidden by itself does not.
const isHiddenIn = (parent, { display, opacity, visibility }) =>
  display === "none" ||
  opacity === "0" ||
  (visibility !== "visible" && styleOf(parent).visibility === "visible");

function textOfLabel(label) {
  if (label.nodeType === TEXT) return label.data;
  if (label.nodeType !== ELEMENT || FIELD_TAGS.has(label.localName)) return " ";
  let text = label.localName === "img" ? label.alt : "";
  for (const child of label.localName === "slot"
    ? label.assignedNodes({ flatten: true })
    : label.childNodes) {
    const style = child.nodeType === ELEMENT ? styleOf(child) : null;
    if (style && isHiddenIn(label, style)) continue;
    text += !style || style.display === "inline" ? textOfLabel(child) : ` ${textOfLabel(child)} `;
  }
  return text || " ";
}

function declaredName(element) {
  const ids = attribute(element, "aria-labelledby")?.split(/\s+/);
  const labels = ids?.map((id) => element.getRootNode().getElementById(id)).filter((label) => label);
  const label = attribute(element, "aria-label");
  return (labels && tidy(labels.map(textOfLabel).join(" "))) || (label ? tidy(label) : "");
}

function hintOf(element) {
  for (const name of [
    "title",
    "alt",
    "data-tooltip-content",
    "data-tooltip",
    "data-original-title",
    "data-title",
  ]) {
    const hint = tidy(attribute(element, name) ?? "");
    if (hint) return hint;
  }
  return "";
}

const ICON_CLASS = /(?:^|\s)(?:[\w-]*icons?|fa|bi|mdi|ti|ri|lucide|feather)[-_]+([a-z][\w-]*)/gi;
const ICON_STYLE =
  /^(solid|regular|light|brands|fw|lg|sm|xs|small|large|only|button|btn|wrapper|container|left|right)$/;
const FILLER = words("ui btn button icon svg img js fa fas far item clickable active hover link tw");

const asWords = (identifier) =>
  identifier
    .replace(/([a-z])([A-Z])/g, "$1 $2")
    .split(/[^\p{L}\p{N}]+/u)
    .filter((word) => word && !FILLER.has(word))
    .slice(0, 4)
    .join(" ");

function fileNameOf(element) {
  const style = styleOf(element);
  const drawn = /url\("(.+?)"\)/.exec(`${style.content} ${style.backgroundImage} ${style.maskImage}`)?.[1];
  const address =
    drawn ?? attribute(element, "src") ?? (element.localName === "use" ? element.href.baseVal : "");
  if (!address || address.startsWith("data:")) return "";
  return asWords((address.split("#")[1] ?? address.split("?")[0].split("/").pop()).replace(/\.\w+$/, ""));
}

function iconClassOf(element) {
  const names = [...(attribute(element, "class") ?? "").matchAll(ICON_CLASS)].map((match) => match[1]);
  return asWords(names.find((name) => !ICON_STYLE.test(name)) ?? "");
}

// Strings alone, or followed by "/" and their alternative text.
const STRING_CONTENT = /^(?:"(?:[^"\\]|\\.)*" ?)+(?=$|\/)/;

function drawnPart(element, part) {
  const style = styleOf(element, part);
  const strings = STRING_CONTENT.exec(style.content)?.[0];
  if (!strings || isHiddenIn(element, style)) return "";
  return tidy(strings.replaceAll("\\a ", " ").replace(/\\(.)|" "|"/g, "$1"));
}

const drawnText = (element) => tidy(`${drawnPart(element, "::before")} ${drawnPart(element, "::after")}`);

const DRAWN_PART = /::(?:before|after)/g;

const wordingSelectorsIn = sheetSearch((rule, text) =>
  text.includes("::") && /attr\(|var\(|^"[^"]*(\p{L}{2}|\p{N})/u.test(rule.style.content)
    ? [text.replace(/(^|[\s>+~])::/g, "$1*::").replace(DRAWN_PART, "")]
    : [],
);

// The elements to which a style sheet may add words. Asking every element would slow each step.
const wordedByStyleIn = (root) => wordingSelectorsIn(root).flatMap((selector) => [...select(root, selector)]);

// Words kept for screen readers: drawn out of sight, but not hidden from them as a closed menu is.
function unseenText(element) {
  let text = "";
  for (const child of element.childNodes) {
    if (child.nodeType === TEXT) text += child.data;
    if (child.nodeType !== ELEMENT) continue;
    if (child.localName === "title") text += child.textContent;
    else if (child.checkVisibility({ visibilityProperty: true, opacityProperty: true })) {
      if (styleOf(child).fontSize !== "0px" || child.closest("a, button")) text += ` ${unseenText(child)}`;
    }
  }
  return text;
}

// The best that can be said of a control that shows no words.
function iconName(element) {
  const parts = [
    element,
    ...[...element.querySelectorAll("*")].slice(0, 8).filter((part) => part.checkVisibility()),
  ];
  const clues = [
    (part) => tidy(attribute(part, "aria-label") ?? "") || hintOf(part),
    (part) =>
      part === element && (styleOf(part).fontSize !== "0px" || part.matches("a, button"))
        ? tidy(unseenText(part))
        : "",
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
