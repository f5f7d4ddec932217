// Waits for a frame to come to rest.

// Resolves after the next paint, or soon anyway in a frame that is not being painted.
const nextFrame = () =>
  new Promise((resolve) => {
    if (scriptless) return resolve();
    if (!screenSize().width) return nextTask(resolve);
    const timer = nativeTimeout(resolve, 50);
    nativeFrame(() => nextTask(() => (nativeClear(timer), resolve())));
  });

const woken = (ms) =>
  new Promise((resolve) => {
    const timer = nativeTimeout(resolve, ms);
    wake = () => (nativeClear(timer), nextTask(resolve), (wake = () => {}));
  });

// Jumping to the end of a short CSS animation gives the same page as waiting for it.
function finishAnimations() {
  let finished = false;
  for (const animation of document.getAnimations()) {
    if (animation.playState !== "running" || !animation.playbackRate) continue;
    if (!(animation.effect?.getComputedTiming().endTime <= LONGEST_TIMER_MS)) continue;
    animation.finish();
    finished ||= !/color|shadow/.test(animation.transitionProperty ?? "");
  }
  return finished;
}

// A page that forwards itself in a moment is not where the action has led.
function forwardsAt() {
  const refresh = document.querySelector("meta[http-equiv=refresh i]");
  const seconds = /^\s*([01])\s*[;,]\s*\S/.exec(refresh?.content ?? "")?.[1];
  return seconds ? parsedAt + seconds * 1000 + LOAD_EVENT_MS : 0;
}

function busyUntil(since, slowKeys) {
  if (scriptless) return 0;
  let until = 0;
  if (createdAt >= since && document.readyState === "complete") until = forwardsAt();
  else if (createdAt >= since) until = parsedAt ? parsedAt + LOAD_EVENT_MS : Infinity;
  for (const job of jobs) {
    // A request like one that outlasted an earlier step is probably a long poll.
    const limit = slowKeys.includes(job.key) ? job.started + LOOP_MS : Infinity;
    until = Math.max(until, Math.min(limit, patience(job, since)));
  }
  return until;
}

// Waits for the work begun at or after `since`, and says how that went.
async function settle(since, deadline, slowKeys) {
  let changed = false;
  const observer = new MutationObserver(() => {
    if (running && running.began < since) return;
    changedAt = now();
    changed ||= !running?.loopBegan;
  });
  let worked = false;
  let quietSince = 0;
  for (let restless = 0; now() < deadline;) {
    if (document.readyState !== "loading") {
      observer.observe(document, { subtree: true, childList: true, attributes: true, characterData: true });
    }
    const until = Math.min(busyUntil(since, slowKeys), deadline);
    if (until > now()) {
      await woken(Math.min(until - now(), LOOP_TICK_MS));
    } else {
      quietSince = now();
      changed = finishAnimations();
      await nextFrame();
      if (busyUntil(since, slowKeys) <= now() && (!changed || ++restless > RESTLESS_FRAMES)) break;
    }
    worked = true;
  }
  observer.disconnect();
  const unanswered = [...jobs].filter((job) => job.delay === null && patience(job, since) === Infinity);
  const parsing = createdAt >= since && document.readyState === "loading";
  return {
    cutShort: busyUntil(since, slowKeys) > now(),
    worked,
    parsing,
    quietSince,
    downloading: downloadAt >= since,
    unanswered: unanswered.map((job) => job.key).join("\n"),
  };
}

// Resolves when the content next changes.
const nextChange = (ms) =>
  new Promise((resolve) => {
    const done = () => (observer.disconnect(), nativeClear(timer), resolve());
    const observer = new MutationObserver(done);
    const timer = nativeTimeout(done, ms);
    observer.observe(document, { subtree: true, childList: true, characterData: true });
  });
