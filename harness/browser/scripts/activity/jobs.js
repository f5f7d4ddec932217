// Follows what a page has been asked to do, so that a step can end when that work has ended.
// Every timer and request is a job that remembers the job it came from. A chain of jobs that
// began before the action is background, and one that repeats itself is a loop.

const LONGEST_TIMER_MS = 1500;
const TIMERS_PER_CHAIN_MS = 2500;
const LOOP_MS = 700; // Long enough for a scripted slide or fade to finish.
const LOOP_TICK_MS = 100;
const SOCKET_REPLY_MS = 500;
const LOAD_EVENT_MS = 1000; // Images get this long once the document is parsed.
const FRAME_MS = 200; // A frame that is hidden or off screen may never be drawn.
const REQUESTS_IN_A_ROW = 10;
const RESTLESS_FRAMES = 6;

// A sandbox without scripts runs no callbacks, ours included.
const scriptless = matchMedia("(scripting: none)").matches;
const jobs = new Set();
const lastFinished = new Map();
const merelySlow = new Set(); // Requests that outlasted a step, were answered, and were not made again.
let running = null;
const createdAt = now();
let parsedAt = 0;
let changedAt = 0;
let downloadAt = 0;
let wake = () => {};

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

const newChain = () => ({ key: "", parent: null, began: now(), waited: 0, loopBegan: 0, leftLoop: false });

function usesOf(key, job) {
  const uses = [];
  for (; job; job = job.parent) if (job.key === key) uses.push(job);
  return uses;
}

// A request may come twice in a chain, as a count and then a list do, and more often in one brisk run.
function isLoop(key, delay, parent) {
  const uses = usesOf(key, parent);
  if (delay !== null) return uses.length > 0;
  if (uses.length < 2) return false;
  const paused = parent.waited > uses[0].waited;
  return paused || uses.length >= REQUESTS_IN_A_ROW || now() > uses.at(-1).started + LONGEST_TIMER_MS;
}

// `delay` is a timer's.
function start(key, delay = null, parent = running ?? lastFinished.get(key) ?? newChain()) {
  let { began, loopBegan, leftLoop } = parent;
  if (merelySlow.has(key) && usesOf(key, parent).length) merelySlow.delete(key);
  if (!loopBegan) loopBegan = isLoop(key, delay, parent) ? now() : 0;
  else if (!leftLoop && delay === null && now() < loopBegan + LOOP_MS && !lastFinished.has(key)) {
    [loopBegan, leftLoop] = [0, true]; // A first request out of a brief loop, as when a fade has ended.
  }
  const waited = parent.waited + (delay ?? 0);
  const job = { key, delay, parent: loopBegan ? null : parent, began, waited, loopBegan, leftLoop };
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
  if (job.overdue) merelySlow.add(job.key);
  enter(job);
  cancel(job);
}

// When a job stops being worth the wait.
function patience(job, since) {
  if (job.began < since) return 0;
  const expires = job.expires ?? Infinity;
  if (job.delay === null) return job.loopBegan ? job.loopBegan + LOOP_MS : expires;
  if (!job.loopBegan) return job.delay <= LONGEST_TIMER_MS && job.waited <= TIMERS_PER_CHAIN_MS ? expires : 0;
  if (job.delay > LOOP_TICK_MS) return 0;
  return Math.min(job.loopBegan + LOOP_MS, Math.max(job.loopBegan, changedAt) + job.delay + LOOP_TICK_MS);
}
