// The kernel sends escaped HTML. This file shows it, and sends back the files and the answers.

const PIECE_BYTES = 4_000_000;

function render({ model, el }) {
  const root = document.createElement("div");
  root.className = "recon wb wb-first mathjax_ignore tex2jax_ignore";
  root.dataset.lmSuppressShortcuts = "true";
  el.append(root);
  let answered;

  function draw() {
    const typed = [...root.querySelectorAll("input[name]")].map(({ name, value }) => [name, value]);
    root.innerHTML = model.get("html");
    const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
    const known = { timezone: zone, ...Object.fromEntries(typed) };
    for (const input of root.querySelectorAll("input[name]")) input.value ||= known[input.name] ?? "";
  }

  // Nothing can be clicked meanwhile, so a book is never set up from half a file.
  async function busyWith(work) {
    root.inert = true;
    try {
      await work();
    } finally {
      root.inert = false;
    }
  }

  function send(message, buffers = []) {
    model.send(message, undefined, buffers);
    return new Promise((resolve) => (answered = resolve));
  }

  async function upload(files) {
    for (const file of files) {
      for (let offset = 0; offset < Math.max(file.size, 1); offset += PIECE_BYTES) {
        const piece = await file.slice(offset, offset + PIECE_BYTES).arrayBuffer();
        await send({ action: "upload", name: file.name, offset }, [piece]);
      }
    }
  }

  root.addEventListener("change", ({ target }) => target.files && busyWith(() => upload([...target.files])));
  root.addEventListener("click", ({ target }) => {
    const name = target.dataset.removes;
    if (name) busyWith(() => send({ action: "remove", name }));
  });
  root.addEventListener("submit", (event) => {
    event.preventDefault();
    busyWith(() => send({ action: "set_up", answers: Object.fromEntries(new FormData(event.target)) }));
  });
  root.addEventListener("keydown", (event) => event.stopPropagation());

  const receive = () => answered?.();
  model.on("change:html", draw);
  model.on("msg:custom", receive);
  draw();
  return () => {
    model.off("change:html", draw);
    model.off("msg:custom", receive);
  };
}

export default { render };
