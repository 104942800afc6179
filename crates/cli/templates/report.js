// Draws the maps from the data in the page. Users' text is only ever read and written as text.
const all = (selector) => [...document.querySelectorAll(selector)];
const [canvas, tip, choice] = ["map", "tip", "palette"].map((id) => document.getElementById(id));
const names = all("#names li").map((item) => item.textContent);

function pointsOf(element) {
  const numbers = element.dataset.points.split(" ").map(Number);
  return Array.from({ length: numbers.length / 3 }, (_, at) => numbers.slice(3 * at, 3 * at + 3));
}

function draw(target, points, colors, scale) {
  const context = target.getContext("2d");
  const radius = scale * Math.min(9, Math.max(3, 150 / Math.sqrt(points.length)));
  context.clearRect(0, 0, target.width, target.height);
  context.globalAlpha = 0.8;
  for (const [row, x, y] of points) {
    context.fillStyle = colors[row];
    context.beginPath();
    context.arc(x, y, radius, 0, 2 * Math.PI);
    context.fill();
  }
}

let shown = [];

function show() {
  const map = document.querySelector("[name=map]:checked");
  const suits = (option) => ["", map.value].includes(option.dataset.map);
  const options = [...choice.options];
  // Each map has a palette of trust of its own.
  if (!suits(choice.selectedOptions[0])) options.find((option) => option.dataset.map === map.value).selected = true;
  options.forEach((option) => (option.hidden = option.disabled = !suits(option)));
  all(".key").forEach((key, index) => (key.hidden = index !== choice.selectedIndex));
  document.getElementById("scores").textContent = map.dataset.caption;
  shown = pointsOf(map);
  draw(canvas, shown, choice.selectedOptions[0].dataset.colors.split(" "), 1);
}

function point(event) {
  const zoom = canvas.width / canvas.clientWidth;
  const distance = ([, x, y]) => Math.hypot(x - event.offsetX * zoom, y - event.offsetY * zoom);
  const nearest = shown.reduce((best, next) => (distance(next) <= distance(best) ? next : best));
  tip.hidden = distance(nearest) > 16 * zoom;
  tip.textContent = names[nearest[0]];
  Object.assign(tip.style, { left: `${nearest[1] / zoom}px`, top: `${nearest[2] / zoom}px` });
}

document.addEventListener("change", show);
canvas.addEventListener("pointermove", point);
canvas.addEventListener("pointerleave", () => (tip.hidden = true));
const trialColors = document.querySelector(".trials").dataset.colors.split(" ");
all(".trials canvas").forEach((trial) => draw(trial, pointsOf(trial), trialColors, 1.6));
show();
