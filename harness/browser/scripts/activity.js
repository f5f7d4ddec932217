// Follows what a page has been asked to do, so that a step can end when that work has ended.
// Every timer and request is a job that remembers the job it came from. A chain of jobs that
// began before the action is background, and one that repeats itself is a loop.

const LONGEST_TIMER_MS = 1500;
const TIMERS_PER_CHAIN_MS = 2500;
const LOOP_MS = 700; // Long enough for a scripted slide or fade to finish.
const LOOP_TICK_MS = 100;
const SOCKET_REPLY_MS = 500;
const LOAD_EVENT_MS = 1000; // Images get this long once the document is parsed.
const RESTLESS_FRAMES = 6;

const now = Date.now;
const nativeTimeout = setTimeout.bind(window);
const nativeClear = clearTimeout.bind(window);
const nativeFrame = requestAnimationFrame.bind(window);
const NativePromise = Promise;
const NativeObserver = MutationObserver;
const nativeListen = EventTarget.prototype.addEventListener;
const listen = (target, type, listener) => nativeListen.call(target, type, listener, true);

// A sandbox without scripts runs no callbacks, ours included.
const scriptless = matchMedia("(scripting: none)").matches;
const jobs = new Set();
const lastFinished = new Map();
let running = null;
const createdAt = now();
let parsedAt = 0;
let changedAt = 0;
let downloadAt = 0;
let wake = () => {};

function intercept(owner, name, apply) {
  owner[name] = new Proxy(owner[name], { apply });
}

// Promise callbacks run before the next task, so they still count as the job that `enter` names.
const tasks = new MessageChannel();
const afterTask = [];
tasks.port1.onmessage = () => afterTask.shift()();
function nextTask(callback) {
  afterTask.push(callback);
  tasks.port2.postMessage(0);
}
function enter(job) {
  running = job;
  nextTask(() => {
    if (running === job) running = null;
  });
}

const newChain = () => ({ key: "", parent: null, began: now(), waited: 0, loopBegan: 0 });

function start(key, delay = null, parent = running ?? lastFinished.get(key) ?? newChain()) {
  let { loopBegan } = parent;
  for (let job = parent; job && !loopBegan; job = job.parent) if (job.key === key) loopBegan = now();
  const waited = parent.waited + (delay ?? 0);
  const job = { key, delay, parent: loopBegan ? null : parent, began: parent.began, waited, loopBegan };
  job.started = now();
  jobs.add(job);
  return job;
}

function cancel(job) {
  if (jobs.delete(job)) wake();
}

function finish(job) {
  if (lastFinished.size > 500) lastFinished.clear();
  lastFinished.set(job.key, job);
  enter(job);
  cancel(job);
}

// When a job stops being worth the wait.
function patience(job, since) {
  if (job.began < since) return 0;
  if (job.delay === null) return job.loopBegan ? job.loopBegan + LOOP_MS : (job.expires ?? Infinity);
  if (!job.loopBegan) return job.delay <= LONGEST_TIMER_MS && job.waited <= TIMERS_PER_CHAIN_MS ? Infinity : 0;
  if (job.delay > LOOP_TICK_MS) return 0;
  return Math.min(job.loopBegan + LOOP_MS, Math.max(job.loopBegan, changedAt) + job.delay + LOOP_TICK_MS);
}

const sourceOf = Function.prototype.call.bind(Function.prototype.toString);

function timerKey(callback, delay) {
  const source = sourceOf(callback);
  // A promise's `resolve` has no source, so the place that asks for the pause tells it from others.
  return `${delay} ${source.endsWith("[native code] }") ? new Error().stack : source.slice(0, 200)}`;
}

function followTimers(schedule, unschedule, byHandle, delayOf) {
  intercept(window, schedule, (native, self, [callback, ...rest]) => {
    if (typeof callback !== "function") return native.call(self, callback, ...rest);
    const delay = delayOf(rest[0]);
    const key = timerKey(callback, delay);
    const repeats = schedule === "setInterval";
    const job = start(key, delay);
    if (repeats) job.loopBegan ||= now();
    const run = function (...values) {
      if (repeats) enter(job);
      else {
        byHandle.delete(handle);
        finish(job);
      }
      return callback.apply(this, values);
    };
    const handle = native.call(self, run, ...rest);
    byHandle.set(handle, job);
    return handle;
  });
  intercept(window, unschedule, (native, self, [handle]) => {
    cancel(byHandle.get(handle));
    byHandle.delete(handle);
    return native.call(self, handle);
  });
}

function followPromise(job, promise) {
  return promise.then(
    (value) => (finish(job), value),
    (error) => {
      finish(job);
      throw error;
    },
  );
}

const requestKey = (method, url) => `${method} ${String(url).split(/[?#]/)[0]}`;

function followRequests() {
  intercept(window, "fetch", (native, self, values) => {
    const [resource, options] = values;
    const key = requestKey(options?.method ?? resource?.method ?? "GET", resource?.url ?? resource);
    return followPromise(start(key), native.apply(self, values));
  });
  for (const name of ["json", "text", "blob", "arrayBuffer", "formData"]) {
    intercept(Response.prototype, name, (native, self) =>
      followPromise(start(requestKey("body", self.url)), native.call(self)),
    );
  }
  intercept(ReadableStreamDefaultReader.prototype, "read", (native, self) => {
    const job = start("stream");
    job.loopBegan ||= now();
    return followPromise(job, native.call(self));
  });

  const requests = new WeakMap();
  intercept(XMLHttpRequest.prototype, "open", (native, self, values) => {
    if (!requests.has(self)) {
      listen(self, "readystatechange", () => {
        const { job } = requests.get(self);
        if (job && self.readyState === 4) finish(job);
        else if (job && self.readyState === 3) job.expires ??= now() + LONGEST_TIMER_MS;
      });
    }
    cancel(requests.get(self)?.job);
    requests.set(self, { key: requestKey(values[0], values[1]) });
    return native.apply(self, values);
  });
  intercept(XMLHttpRequest.prototype, "send", (native, self, values) => {
    const request = requests.get(self);
    if (request && self.readyState === 1) request.job ??= start(request.key);
    return native.apply(self, values);
  });
}

// A message that is pushed belongs to the chain that opened the channel or last spoke on it.
function followChannel(name, speak) {
  const asked = new WeakMap();
  const expectReply = (channel) => {
    cancel(asked.get(channel));
    const job = start(name);
    job.expires = now() + SOCKET_REPLY_MS;
    asked.set(channel, job);
  };
  if (speak) {
    intercept(window[name].prototype, speak, (native, self, values) => {
      expectReply(self);
      return native.apply(self, values);
    });
  }
  window[name] = new Proxy(window[name], {
    construct(Native, values, target) {
      const channel = Reflect.construct(Native, values, target);
      expectReply(channel);
      listen(channel, "message", () => {
        const job = asked.get(channel);
        if (!jobs.has(job)) job.loopBegan ||= now();
        finish(job);
      });
      listen(channel, "error", () => cancel(asked.get(channel)));
      return channel;
    },
  });
}

function followActivity() {
  const timers = new Map();
  const asDelay = (delay) => Math.max(0, Number(delay) || 0);
  followTimers("setTimeout", "clearTimeout", timers, asDelay);
  followTimers("setInterval", "clearInterval", timers, asDelay);
  followTimers("requestAnimationFrame", "cancelAnimationFrame", new Map(), () => 0);
  followTimers("requestIdleCallback", "cancelIdleCallback", new Map(), () => 0);
  followRequests();
  if (window.navigation) listen(navigation, "navigate", (event) => event.downloadRequest !== null && (downloadAt = now()));
  followChannel("WebSocket", "send");
  followChannel("Worker", "postMessage");
  followChannel("EventSource");
}

function beginChain() {
  lastFinished.clear();
  enter(newChain());
}

// `document.open` drops a window's listeners, so each call from outside puts them back.
const onInput = (event) => event.isTrusted && beginChain();
const onProgress = () => {
  parsedAt ||= now();
  wake();
};
function listenForInput() {
  for (const type of ["pointerover", "pointerdown", "pointerup", "keydown", "keyup", "beforeinput", "wheel", "popstate"]) {
    nativeListen.call(window, type, onInput, { capture: true, passive: true });
  }
  listen(window, "DOMContentLoaded", onProgress);
  listen(window, "pageshow", onProgress);
}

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
  if (createdAt >= since && document.readyState !== "complete") until = parsedAt ? parsedAt + LOAD_EVENT_MS : Infinity;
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
  for (let restless = 0; now() < deadline; ) {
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
  return { worked, parsing, quietSince, downloading: downloadAt >= since, unanswered: unanswered.map((job) => job.key).join("\n") };
}

// Resolves when the content next changes.
const nextChange = (ms) =>
  new NativePromise((resolve) => {
    const done = () => (observer.disconnect(), nativeClear(timer), resolve());
    const observer = new NativeObserver(done);
    const timer = nativeTimeout(done, ms);
    observer.observe(document, { subtree: true, childList: true, characterData: true });
  });
