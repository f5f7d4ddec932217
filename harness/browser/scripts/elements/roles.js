// An element's role.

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
    button: "button",
    summary: "button",
    textarea: "textbox",
    table: "table",
    tr: "row",
    td: "cell",
    h1: "heading",
    h2: "heading",
    h3: "heading",
    h4: "heading",
    h5: "heading",
    h6: "heading",
    ul: "list",
    ol: "list",
    li: "listitem",
    dialog: "dialog",
    nav: "navigation",
    main: "main",
    aside: "complementary",
    form: "form",
    fieldset: "group",
    article: "article",
    img: "img",
    progress: "progressbar",
    meter: "meter",
  }),
);
const ROLE_OF_INPUT = new Map(
  Object.entries({
    button: "button",
    submit: "button",
    reset: "button",
    image: "button",
    file: "button",
    checkbox: "checkbox",
    radio: "radio",
    range: "slider",
    number: "spinbutton",
    search: "searchbox",
  }),
);
const FORMAT_OF_INPUT = new Map(
  Object.entries({
    date: "YYYY-MM-DD",
    time: "HH:MM",
    "datetime-local": "YYYY-MM-DDTHH:MM",
    month: "YYYY-MM",
    week: "YYYY-Www",
    color: "#rrggbb",
  }),
);

const isEditingHost = (element) =>
  element.isContentEditable === true &&
  (element === document.body || !element.parentElement?.isContentEditable);

function roleOf(element, tag) {
  const declared = attribute(element, "role")?.trim().split(" ")[0];
  if (CONTROL_ROLES.has(declared)) return declared;
  if (tag === "input") return element.list ? "combobox" : (ROLE_OF_INPUT.get(element.type) ?? "textbox");
  if (tag === "select") return element.multiple || element.size > 1 ? "listbox" : "combobox";
  if (tag === "a" && (element.hasAttribute("href") || element.hasAttribute("xlink:href"))) return "link";
  if ((tag === "body" || attribute(element, "contenteditable") !== null) && isEditingHost(element))
    return "textbox";
  const native =
    tag === "th" ? (element.scope === "row" ? "rowheader" : "columnheader") : ROLE_OF_TAG.get(tag);
  if (CONTROL_ROLES.has(native)) return native;
  if (CONTAINER_ROLES.has(declared)) return declared;
  return declared === "presentation" || declared === "none" ? "" : (native ?? "");
}
