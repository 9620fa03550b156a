// The message can overtake the content that it is about, so the part is followed for a moment.
const FOLLOW_MS = 1000;

function render({ model, el }) {
  let observer;
  model.on("msg:custom", (cssClass) => {
    const root = el.closest(".rc-console");
    const part = root?.querySelector(`.${cssClass}`);
    if (!part) return;
    observer?.disconnect();
    const own = (observer = new ResizeObserver(() => {
      const tall = part.offsetHeight > window.innerHeight - 160; // less JupyterLab's bars
      part.scrollIntoView({ block: tall ? "start" : "nearest" });
    }));
    own.observe(root);
    setTimeout(() => own.disconnect(), FOLLOW_MS);
  });
  return watchKernel(model, () => el.closest(".rc-console"));
}

export default { render };
