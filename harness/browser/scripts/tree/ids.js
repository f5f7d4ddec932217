// Gives out ids. The count is the session's, so an id is never used twice, in any frame or document.

const idOfElement = new WeakMap();
const keyOfFrameElement = new WeakMap();
let elementOfId = new Map();
let lastSnapshot = { nextId: 0, numbered: [] };

// `acknowledged` is the count that this frame last reported, as far as the session knows.
function snapshot(nextId, acknowledged) {
  // Ids in a reply that never arrived may since have gone to another frame.
  if (acknowledged !== lastSnapshot.nextId)
    for (const element of lastSnapshot.numbered) idOfElement.delete(element);
  const numbered = [];
  elementOfId = new Map();
  const identify = ({ element, role }) => {
    if (role === "iframe") return keyOfFrameElement.get(element) ?? "unknown";
    if (!idOfElement.has(element)) {
      idOfElement.set(element, String(nextId++));
      numbered.push(element);
    }
    elementOfId.set(idOfElement.get(element), element);
    return idOfElement.get(element);
  };
  const tree = serialise(readDocument(), identify);
  lastSnapshot = { nextId, numbered };
  return `[${nextId},${quote(titleOf(document).toWellFormed())},${tree}]`;
}

function markFrame(element, key) {
  keyOfFrameElement.set(element, key);
}
