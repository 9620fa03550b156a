// A widget whose kernel has gone still looks alive. This dims it, and says how to bring it back.

const GONE = ["restarting", "autorestarting", "terminating", "dead"];
const RECONNECT_MS = 3000;
const BUTTON = `<button class="jp-Button jp-mod-styled jp-mod-accept">Start again</button>`;
const STOPPED = `
  <div class="rc-verdict rc-attention" role="alert">
    <strong>This screen has stopped</strong>
    <p>Python was restarted or shut down, so clicks do nothing. All that you confirmed is kept.</p>
    <p>${window._JUPYTERLAB?.["recon-start"] ? BUTTON : "Choose Run &gt; Run All Cells."}
    If <code>recon lab</code> has ended, run that first.</p>
  </div>`;

function watchKernel(model, findRoot) {
  const kernel = model.widget_manager?.kernel;
  if (!kernel) return () => {}; // a host other than JupyterLab
  const notice = Object.assign(document.createElement("div"), { className: "recon", innerHTML: STOPPED });
  notice.querySelector("button")?.addEventListener("click", () => document.dispatchEvent(new Event("recon:start")));
  let isGone = false;
  let timer;

  function show(isStopped) {
    const root = findRoot();
    if (!root) return;
    root.inert = isStopped;
    root.style.opacity = isStopped ? 0.35 : "";
    if (!isStopped) return notice.remove();
    root.querySelector("dialog")?.remove();
    root.before(notice);
    notice.scrollIntoView({ block: "nearest" });
  }

  function check() {
    clearTimeout(timer);
    isGone ||= kernel.isDisposed || GONE.includes(kernel.status);
    if (isGone || kernel.connectionStatus === "connected") show(isGone);
    else timer = setTimeout(show, RECONNECT_MS, true);
  }

  const signals = [kernel.statusChanged, kernel.connectionStatusChanged, kernel.disposed];
  signals.forEach((signal) => signal.connect(check));
  return () => {
    clearTimeout(timer);
    signals.forEach((signal) => signal.disconnect(check));
    notice.remove();
  };
}
