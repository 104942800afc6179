// Turns the wheel, pointers and keys on a view's canvas into moves of it, and tells `on` of what else they mean.
function steer(view, on) {
  const { canvas } = view;
  const pixelOf = ({ clientX, clientY }) => {
    const box = canvas.getBoundingClientRect();
    return [clientX - box.x, clientY - box.y];
  };
  const pointers = new Map();
  let [travel, outline] = [0, null];

  // The middle of the pointers that are down, and how far apart they are.
  const grip = () => {
    const [first, second = first] = pointers.values();
    return { middle: first.map((at, axis) => (at + second[axis]) / 2), span: Math.hypot(first[0] - second[0], first[1] - second[1]) };
  };

  canvas.addEventListener("wheel", (event) => {
    event.preventDefault();
    // A pinch on a touchpad comes as small turns with Ctrl held.
    view.magnify(Math.exp(-event.deltaY * (event.deltaMode ? 0.05 : event.ctrlKey ? 0.01 : 0.002)), pixelOf(event));
    on.move();
  }, { passive: false });

  canvas.addEventListener("pointerdown", (event) => {
    if (event.button) return;
    canvas.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, pixelOf(event));
    travel = pointers.size > 1 ? Infinity : 0;
    outline = pointers.size === 1 && (event.shiftKey || on.isLassoing()) ? [pixelOf(event)] : null;
  });

  canvas.addEventListener("pointermove", (event) => {
    if (!pointers.has(event.pointerId)) return on.point(pixelOf(event));
    const before = grip();
    pointers.set(event.pointerId, pixelOf(event));
    const after = grip();
    const shift = after.middle.map((at, axis) => at - before.middle[axis]);
    travel += Math.hypot(...shift);
    if (outline) return on.outline((outline = [...outline, after.middle]));
    view.pan(shift);
    if (before.span && after.span) view.magnify(after.span / before.span, after.middle);
    on.move();
  });

  for (const type of ["pointerup", "pointercancel"]) {
    canvas.addEventListener(type, (event) => {
      if (!pointers.delete(event.pointerId)) return;
      if (type === "pointerup" && travel < 6) on.click(pixelOf(event));
      else if (type === "pointerup" && outline) on.lasso(outline);
      on.outline([]);
      outline = null;
    });
  }
  canvas.addEventListener("pointerleave", () => on.point(null));

  const [STEP, FACTOR] = [60, 1.5];
  const middle = () => view.transform.size.map((length) => length / 2);
  const actions = {
    ArrowLeft: () => view.pan([STEP, 0]),
    ArrowRight: () => view.pan([-STEP, 0]),
    ArrowUp: () => view.pan([0, STEP]),
    ArrowDown: () => view.pan([0, -STEP]),
    "+": () => view.magnify(FACTOR),
    "=": () => view.magnify(FACTOR),
    "-": () => view.magnify(1 / FACTOR),
    0: () => view.show(view.sheet),
    Enter: () => on.click(middle(), Math.hypot(...middle())),
    s: () => on.lasso([[0, 0], [2, 0], [2, 2], [0, 2]].map((corner) => corner.map((at, axis) => at * middle()[axis]))),
    Escape: on.clear,
  };
  actions.S = actions.s;
  const act = (key) => (actions[key](), on.move());
  canvas.addEventListener("keydown", (event) => {
    if (!Object.hasOwn(actions, event.key) || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    act(event.key);
  });
  for (const button of all("[data-key]")) button.addEventListener("click", () => act(button.dataset.key));
}
