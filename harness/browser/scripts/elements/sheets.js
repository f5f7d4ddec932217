// Searches of a root's style sheets. A sheet is read again only when its number of rules changes.

// Gives a function from a root to all that `pick(rule, selectorText)` lists for its style rules.
function sheetSearch(pick) {
  const known = new WeakMap();
  function collect(rules, found) {
    for (let index = 0; index < rules.length; index++) {
      const rule = rules[index];
      const text = rule.selectorText;
      if (text === undefined) collect(rule.cssRules ?? [], found);
      else found.push(...pick(rule, text));
    }
    return found;
  }
  return (root) =>
    [...root.styleSheets, ...root.adoptedStyleSheets].flatMap((sheet) => {
      let rules;
      try {
        rules = sheet.cssRules;
      } catch {
        return []; // A sheet from another origin cannot be read.
      }
      if (known.get(sheet)?.length !== rules.length)
        known.set(sheet, { length: rules.length, found: collect(rules, []) });
      return known.get(sheet).found;
    });
}
