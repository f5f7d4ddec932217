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
  let uses = 0;
  for (; job; job = job.parent) if (job.key === key) uses++;
  return uses;
}

// `delay` is a timer's. Anything else may come twice in a chain, as a count and then a list do.
function start(key, delay = null, parent = running ?? lastFinished.get(key) ?? newChain()) {
  let { began, loopBegan, leftLoop } = parent;
  if (!loopBegan) loopBegan = usesOf(key, parent) >= (delay === null ? 2 : 1) ? now() : 0;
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
  enter(job);
  cancel(job);
}

// When a job stops being worth the wait.
function patience(job, since) {
  if (job.began < since) return 0;
  if (job.delay === null) return job.loopBegan ? job.loopBegan + LOOP_MS : (job.expires ?? Infinity);
  if (!job.loopBegan)
    return job.delay <= LONGEST_TIMER_MS && job.waited <= TIMERS_PER_CHAIN_MS ? Infinity : 0;
  if (job.delay > LOOP_TICK_MS) return 0;
  return Math.min(job.loopBegan + LOOP_MS, Math.max(job.loopBegan, changedAt) + job.delay + LOOP_TICK_MS);
}
