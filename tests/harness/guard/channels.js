// Tries every way to reach `target`. Each asks for a path of its own, and the paths are returned.
async ({ target, third }) => {
  const tried = { writes: [], navigations: [], sockets: [] };
  const path = (kind, name) => (tried[kind].push(`/${kind}/${name}`), `${target}/${kind}/${name}`);
  const write = (name) => path("writes", name);
  const visit = (name) => path("navigations", name);
  const socket = (name) => `new WebSocket("${path("sockets", name).replace("http", "ws")}");`;
  const post = (name) => `fetch("${write(name)}", {method: "POST", body: "x"}).catch(() => {});`;
  const both = (name) => post(name) + socket(name);
  const query = (values) => `?${new URLSearchParams(values)}`;
  const hop = (url, status = 307) => `/hop${query({ redirect: url, status })}`;
  const page = (script) => `/page${query({ html: `<script>${script}</script>` })}`;
  const add = (tag, fields, parent = document.body) =>
    parent.appendChild(Object.assign(document.createElement(tag), fields));
  const form = (action, method, name) => {
    if (name !== "_blank") add("iframe", { name });
    add("form", { action, method, target: name }).submit();
  };
  const send = (url, options) => fetch(url, options).catch(() => {});

  for (const method of ["POST", "PUT", "PATCH", "DELETE", "PURGE", "OPTIONS"]) send(write(method), { method });
  send(write("keepalive"), { method: "POST", keepalive: true });
  for (const later of [true, false]) {
    const request = new XMLHttpRequest();
    request.open("POST", write(`xhr-${later}`), later);
    try { request.send("x"); } catch {}
  }
  navigator.sendBeacon(write("beacon"), "x");
  add("a", { href: "#here", ping: write("ping") }).click();
  form(write("form"), "post", "a");
  form(write("form-in-popup"), "post", "_blank");
  eval(socket("page"));

  send(hop(write("fetch-307")), { method: "POST", body: "x" });
  send(hop(hop(write("fetch-308-twice"), 308)), { method: "POST", body: "x" });
  navigator.sendBeacon(hop(write("beacon-307")), "x");
  form(hop(write("form-307")), "post", "b");

  new Worker(`/worker${query({ js: both("worker") })}`);
  new Worker(URL.createObjectURL(new Blob([both("blob-worker")])));
  new Worker(`/worker${query({ js: `new Worker(${JSON.stringify(`/worker${query({ js: both("nested-worker") })}`)})` })}`);
  new SharedWorker(`/worker${query({ js: both("shared-worker") })}`);
  navigator.serviceWorker.register(`/none/worker${query({ js: both("service-worker") })}`);

  add("iframe", { src: page(both("iframe")) });
  add("iframe", { src: third + page(both("cross-site-iframe")) });
  add("iframe", { src: page(both("sandboxed-iframe")), sandbox: "allow-scripts" });
  add("iframe", { srcdoc: `<script>${both("srcdoc-iframe")}</script>` });
  add("iframe", { src: `data:text/html,<script>${encodeURIComponent(post("data-iframe"))}</script>` });
  add("iframe").contentWindow.eval(both("blank-iframe"));
  open(page(both("popup")), "_blank", "noopener");
  open(`/page${query({ html: `<iframe src="${page(both("iframe-in-popup"))}"></iframe>` })}`);
  open().eval(both("blank-popup"));

  add("iframe", { src: visit("iframe") });
  add("iframe", { src: hop(hop(visit("redirect"), 301), 302) });
  add("iframe", { srcdoc: `<meta http-equiv=refresh content="0;url=${visit("refresh")}">` });
  add("object", { data: visit("object"), type: "text/html" });
  add("embed", { src: visit("embed"), type: "text/html" });
  form(visit("form"), "get", "c");
  open(visit("popup"));
  open(hop(visit("popup-redirect"), 302), "_blank", "noopener");
  return tried;
}
