// Waits for a frame to come to rest.

const CONTENT = { subtree: true, childList: true, characterData: true };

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

const shortAnimations = () =>
  allRoots()
    .flatMap((root) => root.getAnimations())
    .filter(({ playState, playbackRate }) => playState === "running" && playbackRate)
    .filter(({ effect }) => effect?.getComputedTiming().endTime <= LONGEST_TIMER_MS);

// Jumping to the end of a short CSS animation gives the same page as waiting for it.
function finishAnimations(animations) {
  let finished = false;
  for (const animation of animations) {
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
    const limit = slowKeys.includes(job.key) && !merelySlow.has(job.key) ? job.started + LOOP_MS : Infinity;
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
  const messages = new Messages();
  let worked = false;
  let quietSince = 0;
  for (let restless = 0; now() < deadline;) {
    if (document.readyState !== "loading") {
      for (const root of allRoots()) observer.observe(root, { ...CONTENT, attributes: true });
    }
    const until = Math.min(busyUntil(since, slowKeys), deadline);
    const animations = shortAnimations();
    if (until > now() || animations.length) messages.look(animations);
    if (until > now()) {
      await woken(Math.min(until - now(), LOOP_TICK_MS));
    } else {
      quietSince = now();
      changed = finishAnimations(animations);
      await nextFrame();
      if (busyUntil(since, slowKeys) <= now() && (!changed || ++restless > RESTLESS_FRAMES)) break;
    }
    worked = true;
  }
  observer.disconnect();
  const cutShort = busyUntil(since, slowKeys) > now();
  const requests = [...jobs].filter((job) => job.delay === null && !job.needsNoReply && job.began >= since);
  const unanswered = requests.filter((job) => patience(job, since) === Infinity);
  for (const job of unanswered) {
    job.overdue = true;
    merelySlow.delete(job.key);
  }
  const parsing = createdAt >= since && document.readyState === "loading";
  return {
    cutShort,
    worked,
    parsing,
    quietSince,
    downloading: downloadAt >= since,
    unanswered: unanswered.map((job) => job.key).join("\n"),
    merelySlow: [...merelySlow].join("\n"),
    leftRequest: requests.length > 0,
    messages: messages.gone().join("\n").toWellFormed(),
  };
}

// Resolves when the content next changes.
const nextChange = (ms) =>
  new Promise((resolve) => {
    const done = () => (observer.disconnect(), nativeClear(timer), resolve());
    const observer = new MutationObserver(done);
    const timer = nativeTimeout(done, ms);
    for (const root of allRoots()) observer.observe(root, CONTENT);
  });
