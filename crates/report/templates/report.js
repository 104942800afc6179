// Draws the maps from the data in the page. Users' text is only ever read and written as text.
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const [canvas, tip, choice, search, found] = ["map", "tip", "palette", "search", "found"].map((id) => document.getElementById(id));
const names = all("#names li").map((item) => item.textContent);
const key = () => all(".key")[choice.selectedIndex];

function pointsOf(element) {
  const numbers = element.dataset.points.split(" ").map(Number);
  return Array.from({ length: numbers.length / 3 }, (_, at) => numbers.slice(3 * at, 3 * at + 3));
}

// Points that are not `wanted` fade. With `ringed`, the others get a ring.
function draw(target, points, scale, wanted, ringed) {
  const context = target.getContext("2d");
  const radius = scale * Math.min(10, Math.max(3.5, 170 / Math.sqrt(points.length)));
  context.clearRect(0, 0, target.width, target.height);
  context.lineWidth = 3 * scale;
  for (const front of [false, true]) {
    context.globalAlpha = front ? 0.85 : 0.12;
    for (const [row, x, y] of points.filter(([row]) => wanted(row) === front)) {
      context.fillStyle = colors[row];
      context.beginPath();
      context.arc(x, y, front && ringed ? radius + 5 : radius, 0, 2 * Math.PI);
      context.fill();
      if (front && ringed) context.stroke();
    }
  }
}

let [shown, colors, values] = [[], [], []];

function show() {
  const map = document.querySelector("[name=map]:checked");
  const suits = (option) => ["", map.value].includes(option.dataset.map);
  const options = [...choice.options];
  // Each map has a palette of trust of its own.
  if (!suits(choice.selectedOptions[0])) options.find((option) => option.dataset.map === map.value).selected = true;
  options.forEach((option) => (option.hidden = option.disabled = !suits(option)));
  all(".key").forEach((other) => (other.hidden = other !== key()));
  document.getElementById("scores").textContent = map.dataset.caption;

  const palette = choice.selectedOptions[0].dataset;
  [shown, colors, values] = [pointsOf(map), palette.colors.split(" "), palette.values.split(" ")];
  const picked = all(":checked", key()).map((box) => box.value);
  const sought = search.value.trim().toLowerCase();
  const wanted = (row) => (!picked.length || picked.includes(colors[row])) && names[row].toLowerCase().includes(sought);
  const matches = shown.filter(([row]) => wanted(row)).length;
  found.textContent = sought ? `${matches} of the ${names.length} rows shown` : "";
  const ringed = sought !== "" && matches <= 50;
  draw(canvas, shown, 1, wanted, ringed);
  // Trust in a place on one map says nothing of another.
  if (!palette.map) all(".trials canvas").forEach((trial) => draw(trial, pointsOf(trial), 1.7, wanted, ringed));
}

function point(event) {
  const zoom = canvas.width / canvas.clientWidth;
  const distance = ([, x, y]) => Math.hypot(x - event.offsetX * zoom, y - event.offsetY * zoom);
  const nearest = shown.reduce((best, next) => (distance(next) <= distance(best) ? next : best));
  const [row, x, y] = nearest;
  const kind = all("input", key()).find((box) => box.value === colors[row]);
  tip.hidden = distance(nearest) > 16 * zoom;
  tip.textContent = `${names[row]}\n${choice.selectedOptions[0].text}: ${kind?.dataset.name ?? values[row] ?? "other"}`;
  // It slides with the point, and so stays within the map.
  Object.assign(tip.style, { left: `${x / zoom}px`, top: `${y / zoom}px`, translate: `${(-100 * x) / canvas.width}% -120%` });
}

document.addEventListener("input", show);
canvas.addEventListener("pointermove", point);
canvas.addEventListener("pointerdown", point);
canvas.addEventListener("pointerleave", (event) => (tip.hidden ||= event.pointerType !== "touch"));
show();
