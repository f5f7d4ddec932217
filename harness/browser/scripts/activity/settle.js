// Waits for a frame to come to rest.

// Resolves after the next paint, or soon anyway in a frame that is not being painted.
const nextFrame = () =>
  new NativePromise((resolve) => {
    if (scriptless) return resolve();
    const timer = nativeTimeout(resolve, 50);
    nativeFrame(() => nextTask(() => (nativeClear(timer), resolve())));
  });

const woken = (ms) =>
  new NativePromise((resolve) => {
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

function busyUntil(since, endless) {
  if (scriptless) return 0;
  let until = 0;
  if (createdAt >= since && document.readyState !== "complete")
    until = parsedAt ? parsedAt + LOAD_EVENT_MS : Infinity;
  for (const job of jobs) if (!endless.includes(job.key)) until = Math.max(until, patience(job, since));
  return until;
}

// Waits for the work begun at or after `since`. Gives whether there was any, and the requests that outlasted the wait.
async function settle(since, deadline, endless) {
  let changed = false;
  const observer = new NativeObserver(() => {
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
    const until = Math.min(busyUntil(since, endless), deadline);
    if (until > now()) {
      await woken(Math.min(until - now(), LOOP_TICK_MS));
    } else {
      quietSince = now();
      changed = finishAnimations();
      await nextFrame();
      if (busyUntil(since, endless) <= now() && (!changed || ++restless > RESTLESS_FRAMES)) break;
    }
    worked = true;
  }
  observer.disconnect();
  const unanswered = [...jobs].filter((job) => job.delay === null && patience(job, since) === Infinity);
  const parsing = createdAt >= since && document.readyState === "loading";
  return {
    worked,
    parsing,
    quietSince,
    downloading: downloadAt >= since,
    unanswered: unanswered.map((job) => job.key).join("\n"),
  };
}

// Resolves when the content next changes.
const nextChange = (ms) =>
  new NativePromise((resolve) => {
    const done = () => (observer.disconnect(), nativeClear(timer), resolve());
    const observer = new NativeObserver(done);
    const timer = nativeTimeout(done, ms);
    observer.observe(document, { subtree: true, childList: true, characterData: true });
  });
