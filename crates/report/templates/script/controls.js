// Keeps what is shown in step with the controls.
const [tip, choice, search, results, key, panel] = ["tip", "palette", "search", "results", "key", "panel"].map((id) => one(`#${id}`));
const view = new View(one("#map"), maps[0]);
const smallViews = all(".trials canvas").map((canvas, at) => new View(canvas, trials[at]));
const MOST_RESULTS = 20;

// `chosen` is one row, or -1. `wanted` marks the rows that do not fade, and is null if none does.
let [palette, found, selected, chosen, wanted, isDue] = [null, null, null, -1, null, false];

function marksOf(rows) {
  const marks = new Uint8Array(atlas.rows);
  for (const row of rows) marks[row] = 1;
  return marks;
}

function drawMap() {
  const pen = view.draw(palette, wanted);
  const labels = palette.sizes ? view.label(pen, palette) : [];
  view.canvas.ariaLabel = `The ${view.sheet.name} map, coloured by ${palette.title}. ${labels.length ? `In view: ${labels.join(", ")}.` : ""}`;
  pen.strokeStyle = getComputedStyle(view.canvas).color;
  for (const row of [...(found?.length <= 50 ? found : []), ...(chosen < 0 ? [] : [chosen])]) {
    pen.lineWidth = row === chosen ? 3 : 1.5;
    pen.beginPath();
    pen.arc(...view.pixelOf(row), 9, 0, 2 * Math.PI);
    pen.stroke();
  }
}

// The map has moved, and is drawn once before the next frame.
function move() {
  tip.hidden = true;
  if (!isDue) requestAnimationFrame(() => ((isDue = false), drawMap()));
  isDue = true;
}

function drawAll() {
  tip.hidden = true;
  drawMap();
  // Trust in a place on one map says nothing of another, so the small maps then show the segments.
  const small = colorings[choice.selectedIndex][0] === TRUST ? colorings[0][1]() : palette;
  one("#trial-colors").textContent = small.title;
  smallViews.forEach((other) => other.draw(small, wanted));
}

function showPanel() {
  panel.hidden = chosen < 0 && !selected;
  one("#download").hidden = !selected;
  if (panel.hidden) return;
  one("#panel h3").textContent = chosen < 0 ? `${counted(selected.length, "row")} selected` : nameOf(chosen);
  one("#panel tbody").replaceChildren(...(chosen < 0 ? contrastOf(selected, marksOf(selected)) : detailsOf(chosen, view.sheet)));
}

function update() {
  const map = maps[all("[name=map]").findIndex((radio) => radio.checked)];
  if (map !== view.sheet) {
    view.show(map);
    if (chosen >= 0) view.goTo(chosen);
  }
  one("#scores").textContent = map.caption;
  const next = colorings[choice.selectedIndex][1](map);
  if (next !== palette) {
    palette = next;
    one("#key-title").textContent = palette.title;
    key.replaceChildren(...keyOf(palette));
  }
  const picked = new Set(all(":checked", key).map((box) => Number(box.value)));
  wanted = (found ?? selected) && marksOf(found ?? selected);
  if (picked.size) wanted = (wanted ?? new Uint8Array(atlas.rows).fill(1)).map((mark, row) => mark && picked.has(palette.codes[row]));
  showPanel();
  drawAll();
}

function goTo(row) {
  chosen = row;
  view.goTo(row);
  update();
}

function seek() {
  found = search.value.trim() ? find(search.value.trim()) : null;
  one("#found").textContent = found ? `${grouped(found.length)} of ${counted(atlas.rows, "row")}` : "";
  const result = (row) => element("li", {}, element("button", { type: "button", onclick: () => goTo(row) }, nameOf(row)));
  results.replaceChildren(...(found ?? []).slice(0, MOST_RESULTS).map(result));
}

function select(rows) {
  [selected, chosen, search.value] = [rows.length ? rows : null, -1, ""];
  seek();
  update();
}

function point(pixel) {
  const row = pixel ? view.pointAt(pixel, 14, wanted) : -1;
  tip.hidden = row < 0;
  if (tip.hidden) return;
  const [x, y] = view.pixelOf(row);
  tip.textContent = `${nameOf(row)}\n${palette.title}: ${palette.text(row)}`;
  // It slides with the point, and so stays within the map.
  Object.assign(tip.style, { left: `${x}px`, top: `${y}px`, translate: `${(-100 * x) / view.canvas.clientWidth}% calc(-100% - 12px)` });
}

steer(view, {
  move,
  point,
  click(pixel, reach = 14) {
    const row = view.pointAt(pixel, reach, wanted);
    if (row >= 0) return goTo(row);
    chosen = -1;
    update();
  },
  clear: () => (select([]), view.canvas.focus({ preventScroll: true })),
  isLassoing: () => one("#lasso").checked,
  outline: (pixels) => one("#outline polygon").setAttribute("points", pixels.join(" ")),
  lasso: (polygon) => select(view.inside(polygon)),
});

function rename() {
  all(".cards input").forEach((field, at) => (segments.names[at] = field.value.trim() || String(at)));
  all("[data-segment]").forEach((place) => (place.textContent = segments.names[place.dataset.segment]));
  palette = null;
}

choice.append(...colorings.map(([name]) => new Option(name)));
document.addEventListener("input", ({ target }) => {
  if (target === search) seek();
  if (target.matches(".cards input")) rename();
  update();
});
search.addEventListener("keydown", ({ key }) => key === "Enter" && found?.length && goTo(found[0]));
one("#download").addEventListener("click", () => {
  const link = element("a", { href: URL.createObjectURL(csvOf(selected)), download: "selection.csv" });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60000);
});
// A row that the page names leads to its place on the map.
for (const button of all("[data-row]")) {
  const row = rowNumbers.indexOf(Number(button.dataset.row));
  button.disabled = row < 0;
  button.addEventListener("click", () => {
    goTo(row);
    location.hash = "Map"; // so that Back returns
    one("#Map").scrollIntoView();
    view.canvas.focus({ preventScroll: true });
  });
}

// After Back, a browser may fill the controls in again without an event for them.
const restore = () => (rename(), seek(), update());
addEventListener("pageshow", () => setTimeout(restore));
for (const query of ["print", "(prefers-color-scheme: dark)"]) matchMedia(query).addEventListener("change", drawAll);
addEventListener("resize", drawAll);
restore();
one("#loading").remove();
