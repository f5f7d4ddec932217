// Catches the messages that come and go while a step waits, which no snapshot would show.

const LIVE_REGIONS =
  "[role=alert], [role=status], [aria-live=polite], [aria-live=assertive], .toast, .snackbar";
const LONGEST_MESSAGE = 500;

// Text that is being animated counts even if it is transparent just now.
function shownText(region, animations = []) {
  const parts = [];
  const walker = document.createTreeWalker(region, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    const { data, parentElement } = walker.currentNode;
    const opacityProperty = !animations.some(({ effect }) => contains(effect.target, parentElement));
    if (parentElement.checkVisibility({ visibilityProperty: true, opacityProperty })) parts.push(data);
  }
  return tidy(parts.join(" "));
}

class Messages {
  fullest = new Map();

  look(animations) {
    for (const region of allRoots().flatMap((root) => [...root.querySelectorAll(LIVE_REGIONS)])) {
      if (tidy(region.textContent).length > LONGEST_MESSAGE) continue;
      const text = shownText(region, animations);
      if (!(this.fullest.get(region) ?? "").includes(text)) this.fullest.set(region, text);
    }
  }

  // Not those that gave way to other words, as "Loading" does.
  gone() {
    const texts = [...this.fullest].flatMap(([region, text]) => {
      const left = shownText(region);
      return left !== text && text.includes(left) ? [text] : [];
    });
    return [...new Set(texts)];
  }
}
