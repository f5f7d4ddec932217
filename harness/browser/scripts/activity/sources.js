// Makes a job of each timer, request and message, and a new chain of each input.

const LONGEST_RESOLVER = 80;

function timerKey(callback, delay) {
  const source = sourceOf(callback);
  // All of a page's pauses share one `sleep`, so the place that asks for a pause tells it from others.
  const stack = source.length <= LONGEST_RESOLVER ? String(new Error().stack) : "";
  const isPause = source.endsWith("[native code] }") || stack.includes("new Promise");
  return `${delay} ${isPause ? stack : source.slice(0, 200)}`;
}

function followTimers(schedule, unschedule, byHandle, delayOf) {
  intercept(window, schedule, (native, self, [callback, ...rest]) => {
    if (typeof callback !== "function") return native.call(self, callback, ...rest);
    const delay = delayOf(rest[0]);
    const key = timerKey(callback, delay);
    const repeats = schedule === "setInterval";
    const job = start(key, delay);
    if (repeats) job.loopBegan ||= now();
    if (schedule === "requestAnimationFrame") job.expires = now() + FRAME_MS;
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

// Polls differ in their query's values, and different requests in its names.
const requestKey = (method, url) => `${method} ${String(url).replace(/#.*|=[^&]*|(?<=[?&])[\d.]+/g, "")}`;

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
    job.needsNoReply = true;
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
  if (window.navigation)
    listen(navigation, "navigate", (event) => event.downloadRequest !== null && (downloadAt = now()));
  followChannel("WebSocket", "send");
  followChannel("Worker", "postMessage");
  followChannel("EventSource");
}

function beginChain() {
  lastFinished.clear();
  enter(newChain());
}

// `document.open` drops a window's listeners, so each call from outside puts them back.
function onInput(event) {
  if (!event.isTrusted) return;
  beginChain();
  // Roots that were declared in markup never pass through `attachShadow`.
  for (const target of event.composedPath()) if (target instanceof ShadowRoot) addRoot(target);
}
const onProgress = () => {
  parsedAt ||= now();
  wake();
};
function listenForInput() {
  for (const type of [
    "pointerover",
    "pointerdown",
    "pointerup",
    "keydown",
    "keyup",
    "beforeinput",
    "wheel",
    "popstate",
  ]) {
    listen(window, type, onInput);
  }
  listen(window, "DOMContentLoaded", onProgress);
  listen(window, "pageshow", onProgress);
}
