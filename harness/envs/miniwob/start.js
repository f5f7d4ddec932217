// Runs before each document's own scripts, and starts one seeded instance of one task.
({ url, seed, mode }) => {
  // On any other page, such as an easier task's, nothing starts and nothing can be earned.
  if (location.origin + location.pathname !== url) return;

  addEventListener("DOMContentLoaded", () => {
    Math.seedrandom(seed); // Some pages draw as they load.
    core.setDataMode(mode);
    // An icon drawn by `content: url(...)` has no size until it loads, so a click on it would miss.
    const styles = [...document.querySelectorAll("style")].map((style) => style.textContent).join("");
    for (const [, source] of styles.matchAll(/content: *url\(([^)]+)\)/g)) {
      document.head.append(Object.assign(new Image(), { src: source }));
    }
    const style = document.createElement("style");
    // The goal keeps its space, because some tasks place their controls below it by pixels.
    style.textContent = `
      #query, #query * { visibility: hidden !important }
      #reward-display, #sync-task-cover, #click-canvas { display: none !important }`;
    document.head.append(style);
  });

  // `pageshow` follows the page's own `onload`.
  addEventListener("pageshow", () => {
    Math.seedrandom(seed);
    core.startEpisodeReal();
    // EP_TIMER itself must stay set: without it the page gives no reward.
    clearTimeout(core.EP_TIMER);
    core.clearTimer();
    const said = core.getUtterance();
    window.miniwobStatus = () => ({
      goal: said.utterance ?? said,
      done: WOB_DONE_GLOBAL,
      reward: WOB_RAW_REWARD_GLOBAL,
    });
  }, { once: true });
}
