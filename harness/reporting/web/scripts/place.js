// All of the viewer's state is in the address, so that any view can be linked to.
// Its keys are view, task, arm, vs and step (from 1), pair (from 1, to be labelled), and the filters q, only, outcome and site.

const FILTERS = ["q", "only", "outcome", "site"];

const currentPlace = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

function linkTo(changes) {
  const entries = Object.entries({ ...currentPlace(), ...changes }).filter(([, value]) => value);
  return `#${new URLSearchParams(entries)}`;
}

/** Keys and filters move without filling the browser's history. */
const moveTo = (changes) => location.replace(linkTo(changes));
