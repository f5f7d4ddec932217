// The document and its open shadow roots. Observers, queries and `getAnimations` each see only one.

const knownRoots = new WeakSet();
const rootReferences = new Set();

function addRoot(root) {
  if (root.mode !== "open" || knownRoots.has(root)) return;
  knownRoots.add(root);
  rootReferences.add(new WeakRef(root));
}

function followRoots() {
  intercept(Element.prototype, "attachShadow", (native, self, values) => {
    const root = native.apply(self, values);
    addRoot(root);
    return root;
  });
}

function allRoots() {
  const roots = [document];
  for (const reference of rootReferences) {
    const root = reference.deref();
    if (!root) rootReferences.delete(reference);
    else if (root.isConnected) roots.push(root);
  }
  return roots;
}
