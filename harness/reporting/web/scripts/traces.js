// Unpacks an episode when it is first shown. traces.py says how it was packed.

const KEPT_TRACES = 16;
const traces = new Map();
const received = new Map();

globalThis.receiveTrace = (key, pack) => received.set(key, pack);

/** Gives `{episode, steps, usage, seconds, rewards, folder, screenshots}`. */
function traceOf(key) {
  if (!traces.has(key)) traces.set(key, packOf(key).then(unpack));
  const trace = traces.get(key);
  if (traces.size > KEPT_TRACES) traces.delete(traces.keys().next().value);
  return trace;
}

async function packOf(key) {
  const embedded = byId(`trace-${key}`);
  if (embedded) return embedded.textContent;
  await new Promise((resolve) => {
    const done = () => resolve(script.remove());
    const script = h("script", { src: `${INDEX.folder}/${key}.js`, onload: done, onerror: done });
    document.head.append(script);
  });
  const pack = received.get(key);
  if (!received.delete(key)) {
    throw new Error(`Its file is missing. Keep the folder ${INDEX.folder} beside this report.`);
  }
  return pack;
}

async function unpack(pack) {
  const binary = atob(pack);
  const bytes = new Uint8Array(binary.length).map((_, at) => binary.charCodeAt(at));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  const [head, ...steps] = (await new Response(stream).text()).trimEnd().split("\n").map((line) => JSON.parse(line));
  return { ...head, steps };
}

function screenshotAddress(trace, name) {
  if (trace.screenshots) return trace.screenshots[name];
  return `./${trace.folder}/${name.split(/[\\/]/).map(encodeURIComponent).join("/")}`;
}

const chosenAt = (step) => step.candidates[step.pick];

/** The first step at which two episodes do not do the same thing; -1 if there is none. */
function partingStep([one, other]) {
  const [ours, theirs] = [one, other].map(({ steps }) => steps.map((step) => chosenAt(step)?.description ?? ""));
  return (ours.length > theirs.length ? ours : theirs).findIndex((_, at) => ours[at] !== theirs[at]);
}
