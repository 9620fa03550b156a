// A JupyterLab extension, small enough to need no build. It shows a notebook's widget on opening.
// A book may come from anyone, so it runs only recon's own code, and plain values before that.
(() => {
  const PLAIN_VALUE = /^((book|analyst|operator) *= *(None|"[^"\\]*"|'[^'\\]*') *)?(#.*)?$/;
  const LINE_BREAK = /[\p{Cc}\p{Zl}\p{Zp}]/u; // whatever Python might take for one
  const config = JSON.parse(document.getElementById("jupyter-config-data").textContent);
  const source = (cell) => cell.model.sharedModel.getSource();
  const isPlainLine = (line) => PLAIN_VALUE.test(line) && !LINE_BREAK.test(line);
  const isPlain = (cell) => source(cell).split("\n").every(isPlainLine);
  const seen = new WeakSet();

  // It says whether the notebook was one that it could start.
  async function start(panel) {
    await Promise.all([panel.revealed, panel.context.ready, panel.sessionContext.ready]);
    const cells = panel.content.widgets.filter((cell) => cell.model.type === "code");
    const last = cells.findIndex((cell) => !isPlain(cell));
    if (last < 0 || !config.reconStartingCells?.includes(source(cells[last]))) return false;
    // The saved output is of a kernel that may be gone, and reads "model not found".
    cells[last].model.outputs.clear();
    for (const cell of cells.slice(0, last + 1)) {
      await cell.constructor.execute(cell, panel.sessionContext);
    }
    return true;
  }

  function activate({ shell, commands, restored }) {
    function startIfNew() {
      const panel = shell.currentWidget;
      if (!panel?.sessionContext || !panel.content?.model?.cells || seen.has(panel)) return;
      seen.add(panel);
      start(panel);
    }
    shell.currentChanged?.connect(startIfNew);
    restored.then(startIfNew);
    // A person has pressed "Start again" on a stopped widget.
    document.addEventListener("recon:start", async () => {
      const panel = shell.currentWidget;
      if (panel.sessionContext.hasNoKernel) await panel.sessionContext.startKernel();
      if (!(await start(panel))) commands.execute("notebook:run-all-cells");
    });
  }

  const plugin = { id: "recon-start:plugin", autoStart: true, activate };
  // The two calls by which JupyterLab loads a prebuilt extension.
  (window._JUPYTERLAB ??= {})["recon-start"] = {
    init() {},
    get: async () => () => ({ __esModule: true, default: plugin }),
  };
})();
