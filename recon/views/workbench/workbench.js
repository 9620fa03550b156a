// The kernel sends escaped HTML. This file patches it into the page, and sends back what is clicked.

const TYPING_PAUSE_MS = 150;
const SILENCE_MS = 400;

// Patching, unlike replacing, keeps the focus and whatever is being typed.
function patch(node, next) {
  if (node.nodeName !== next.nodeName || node.dataset?.key !== next.dataset?.key) {
    return node.replaceWith(next);
  }
  if (node.nodeType !== Node.ELEMENT_NODE) {
    if (node.nodeValue !== next.nodeValue) node.nodeValue = next.nodeValue;
    return;
  }
  const value = next.value;
  const hasNewValue = next.nodeName === "SELECT" || node.getAttribute("value") !== next.getAttribute("value");
  for (const name of node.getAttributeNames()) {
    if (name !== "open" && !next.hasAttribute(name)) node.removeAttribute(name);
  }
  for (const { name, value } of next.attributes) {
    if (node.getAttribute(name) !== value) node.setAttribute(name, value);
  }
  // An open dialog's answers belong to the analyst, whatever the kernel last drew.
  const keepsValue = node === document.activeElement || node.closest("dialog");
  patchChildren(node, next);
  if (node.type === "checkbox") node.checked = next.checked;
  else if (node.matches("input, select") && hasNewValue && !keepsValue) node.value = value;
}

function patchChildren(node, next) {
  const [before, after] = [[...node.childNodes], [...next.childNodes]];
  after.forEach((child, n) => (before[n] ? patch(before[n], child) : node.append(child)));
  before.slice(after.length).forEach((child) => child.remove());
}

const fields = (form) => Object.fromEntries(new FormData(form));

function save(name, bytes) {
  const link = Object.assign(document.createElement("a"), {
    href: URL.createObjectURL(new Blob([bytes])),
    download: name,
  });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

function render({ model, el }) {
  const root = document.createElement("div");
  root.className = "recon wb mathjax_ignore tex2jax_ignore";
  root.dataset.lmSuppressShortcuts = "true"; // or "d, d" in a list would delete the cell
  el.append(root);
  let unanswered = 0;
  let typedIn, typing, idle, beganInDialog;

  function send(action, args = {}) {
    clearTimeout(idle);
    if (action !== "prepare") root.setAttribute("aria-busy", ++unanswered > 0);
    model.send({ action, arguments: args });
  }

  // What was typed goes before any later click, or it would take the analyst back to the queue.
  function sendTyped() {
    clearTimeout(typing);
    if (typedIn?.isConnected) send("filter", fields(typedIn));
    typedIn = null;
  }

  function prepareSoon() {
    clearTimeout(idle);
    idle = setTimeout(() => unanswered || send("prepare"), SILENCE_MS);
  }

  function draw() {
    const place = () => root.querySelector("main")?.dataset.key;
    const before = place();
    const next = document.createElement("template");
    next.innerHTML = model.get("html");
    patchChildren(root, next.content);
    const dialog = root.querySelector("dialog");
    if (dialog && !dialog.open && root.isConnected) dialog.showModal();
    if (before && before !== place()) root.querySelector("nav").scrollIntoView({ block: "nearest" });
    root.querySelector(".wb-notice")?.scrollIntoView({ block: "nearest" });
  }

  function receive(message, buffers) {
    if (message.download) return unanswered && save(message.download, buffers[0]);
    if (message.answers !== "prepare") unanswered = Math.max(unanswered - 1, 0);
    root.setAttribute("aria-busy", unanswered > 0);
    if (message.has_chores) prepareSoon();
  }

  root.addEventListener("click", (event) => {
    // The second half of a double click must not land on a dialog that the first opened, nor on
    // the page that it uncovered.
    const isInDialog = Boolean(event.target.closest("dialog"));
    if (event.detail < 2) beganInDialog = isInDialog;
    else if (isInDialog || beganInDialog) return event.preventDefault();
    const target = event.target.closest("[data-does]");
    const isSelectingText = target?.nodeName === "TR" && !getSelection().isCollapsed;
    if (!target || isSelectingText) return;
    sendTyped();
    send(...JSON.parse(target.dataset.does));
  });
  // The notebook would swallow Enter, which here submits a form or presses a button.
  root.addEventListener("keydown", (event) => {
    event.stopPropagation();
    // Held down, it would open a dialog and confirm it too.
    if (event.key === "Enter" && event.repeat && event.target.nodeName !== "TEXTAREA") event.preventDefault();
  });
  root.addEventListener("submit", (event) => {
    event.preventDefault();
    typedIn = null;
    send(event.target.dataset.submits, fields(event.target));
  });
  root.addEventListener("input", ({ target }) => {
    if (target.form?.dataset.submits !== "filter") return;
    clearTimeout(typing);
    typedIn = target.form;
    typing = setTimeout(sendTyped, target.nodeName === "SELECT" ? 0 : TYPING_PAUSE_MS);
  });
  // Escape closes the dialog here at once, so it can be left even when the kernel has gone.
  root.addEventListener("close", (event) => {
    event.target.remove();
    send("cancel");
  }, true);

  model.on("change:html", draw);
  model.on("msg:custom", receive);
  draw();
  prepareSoon();
  const stopWatching = watchKernel(model, () => root);
  return () => {
    stopWatching();
    [typing, idle].forEach(clearTimeout);
    model.off("change:html", draw);
    model.off("msg:custom", receive);
  };
}

export default { render };
