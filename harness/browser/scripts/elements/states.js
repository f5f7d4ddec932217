// A control's value and states.

function isFillable(element) {
  const tag = element.localName;
  if (tag === "textarea" || tag === "input") return !UNTYPED_INPUTS.has(element.type) && !element.readOnly;
  return element.isContentEditable === true;
}

const isDisabled = (element) => element.matches(":disabled, [aria-disabled=true], [aria-disabled=true] *");

// A "show password" switch changes the field's type or puts another in its place, and must not unmask it.
const passwordFields = new WeakSet();
const passwords = new Set();
const seenFields = new WeakSet(); // A user name that was there before may equal the password.

const drawsDots = (field) => field.type === "password" || styleOf(field).webkitTextSecurity !== "none";

function maskedValue(field) {
  const { value } = field;
  if (drawsDots(field) || (!seenFields.has(field) && passwords.has(value))) passwordFields.add(field);
  seenFields.add(field);
  if (!value || !passwordFields.has(field)) return value;
  passwords.add(value);
  return "••••••••";
}

function valueOf(element, tag) {
  if (tag === "select") return [...element.selectedOptions].map((option) => tidy(option.label)).join(", ");
  if (tag === "progress" || tag === "meter") return String(element.value);
  if (tag !== "input" && tag !== "textarea") {
    if (element.isContentEditable) return element.innerText.trim();
    return attribute(element, "aria-valuetext") ?? attribute(element, "aria-valuenow");
  }
  if (element.type === "file") return [...element.files].map((file) => file.name).join(", ");
  if (UNTYPED_INPUTS.has(element.type)) return null;
  return maskedValue(element);
}

// Fields whose form has been submitted, or that the agent has filled: only then is being invalid news.
const triedFields = new WeakSet();

function invalidState(element) {
  if (element.willValidate && !element.validity.valid) {
    if (triedFields.has(element) || element.validity.customError || element.matches(":user-invalid")) {
      return passwordFields.has(element) && element.validity.typeMismatch
        ? "invalid"
        : `invalid: ${element.validationMessage}`;
    }
  }
  const declared = attribute(element, "aria-invalid");
  return declared && declared !== "false" ? "invalid" : null;
}

// Widgets built without ARIA keep their state in a class name.
function markedByClass(element, role) {
  const classes = attribute(element, "class");
  if (
    !classes ||
    element.matches("input, select, textarea, [aria-selected], [aria-expanded], [aria-checked]")
  )
    return null;
  if (/(^|\s)(is-)?checked(\s|$)/.test(classes)) return "checked";
  const chosen = role === "clickable" || role === "link" || role === "button" || role === "tab";
  return chosen && /(^|\s)(is-|\S+--)?(active|selected|current)(\s|$)/.test(classes) ? "selected" : null;
}

function statesOf(element, tag, role) {
  const states = [];
  const bare = !element.getAttributeNames().some((name) => name.startsWith("aria-") && name !== "aria-label");
  const aria = (name) => (bare ? null : attribute(element, `aria-${name}`));
  const disabled = isDisabled(element);
  if (!disabled && isFillable(element)) states.push("editable");
  if (element.indeterminate || aria("checked") === "mixed") states.push("mixed");
  else if (element.checked === true || aria("checked") === "true") states.push("checked");
  if (aria("pressed") === "true") states.push("pressed");
  if (aria("selected") === "true") states.push("selected");
  else if (!states.length && markedByClass(element, role)) states.push(markedByClass(element, role));
  if (aria("current") && aria("current") !== "false") states.push("current");
  const expanded = tag === "summary" ? String(element.parentElement?.open) : aria("expanded");
  if ((expanded === "true" || expanded === "false") && !(role === "tab" && aria("selected")))
    states.push(expanded === "true" ? "expanded" : "collapsed");
  if (disabled) states.push("disabled");
  if (role === "link" || role === "clickable") return states;
  if (states.includes("editable") && element.matches(":focus")) states.push("focused");
  if (element.readOnly === true || aria("readonly") === "true") states.push("readonly");
  if (element.required === true || aria("required") === "true") states.push("required");
  if (passwordFields.has(element) && element.value && !drawsDots(element)) states.push("revealed");
  if (tag === "textarea") states.push("multiline");
  if (tag === "select" && element.multiple) states.push("multiple");
  if (tag === "input" && FORMAT_OF_INPUT.has(element.type))
    states.push(`format: ${FORMAT_OF_INPUT.get(element.type)}`);
  if (tag === "input" && element.type === "range")
    states.push(`range: ${element.min || 0} to ${element.max || 100}`);
  const invalid = invalidState(element);
  if (invalid) states.push(invalid);
  return states;
}
