// Connects the page's controls to the WebAssembly module, and draws what it gives back.

const COLORS = ["#4269d0", "#ef8a17", "#3ca951", "#d6403a", "#a463f2", "#17a2b8", "#9c6b4e", "#ff8ab7", "#b5b51a", "#22304a"];
const NOISE = "#c3c7cc";
const FRAME_MS = 20;
const REST_FRAMES = 25;

const panels = [...document.querySelectorAll("section")];
for (const panel of panels) {
  panel.querySelector("h2").insertAdjacentHTML("afterend", '<canvas width="720" height="520" role="img"></canvas><p class="caption"></p>');
  const method = panel.querySelector("h2").textContent;
  panel.querySelector("canvas").ariaLabel = `The rows, as ${method} sees them`;
  for (const button of panel.querySelectorAll("button")) button.ariaLabel = `${button.textContent} ${method}`;
  for (const slider of panel.querySelectorAll("input")) slider.after(document.createElement("output"));
}

const page = {
  draw(panel, pointsAt, labelsAt, rows) {
    const points = new Float32Array(skerry.memory.buffer, pointsAt, 2 * rows);
    const labels = new Int32Array(skerry.memory.buffer, labelsAt, rows);
    const canvas = panels[panel].querySelector("canvas");
    const pen = canvas.getContext("2d");
    const [x, y] = [0, 1].map((axis) => {
      const values = points.filter((_, at) => at % 2 === axis);
      const [low, high] = [Math.min(...values), Math.max(...values)];
      return { middle: (low + high) / 2, span: high - low };
    });
    // One scale for both axes, so that shapes are true.
    const scale = 0.94 * Math.min(canvas.width / x.span, canvas.height / y.span);
    pen.clearRect(0, 0, canvas.width, canvas.height);
    labels.forEach((label, row) => {
      pen.fillStyle = label < 0 ? NOISE : COLORS[label % COLORS.length];
      pen.beginPath();
      const [right, up] = [(points[2 * row] - x.middle) * scale, (points[2 * row + 1] - y.middle) * scale];
      pen.arc(canvas.width / 2 + right, canvas.height / 2 - up, 4.5, 0, 2 * Math.PI);
      pen.fill();
    });
  },
  caption(panel, textAt, bytes) {
    const text = new Uint8Array(skerry.memory.buffer, textAt, bytes);
    panels[panel].querySelector(".caption").textContent = new TextDecoder().decode(text);
  },
};

const status = document.querySelector("#status");
async function load() {
  const response = await fetch("skerry_lab.wasm");
  if (!response.ok) throw new Error(`the server answered ${response.status}`);
  return (await WebAssembly.instantiate(await response.arrayBuffer(), { page })).instance.exports;
}
const skerry = await load().catch((error) => {
  status.textContent = `The lab could not load skerry_lab.wasm: ${error.message}.`;
  throw error;
});
status.hidden = true;

function update(panel) {
  const table = Number(document.querySelector("[name=table]:checked").value);
  const settings = [...panel.querySelectorAll("input, select")].map((control) => Number(control.value));
  for (const slider of panel.querySelectorAll("input")) slider.nextSibling.value = slider.value;
  const start = panel.matches(".map") ? skerry.start_map : skerry.cluster;
  start(table, panels.indexOf(panel), ...settings);
}

for (const panel of document.querySelectorAll(".map")) {
  const [play, step, restart] = panel.querySelectorAll("button");
  const advance = () => skerry.step_map(panels.indexOf(panel));
  // A new map rests for a moment, so that its start can be seen.
  let [playing, running, rest] = [true, true, 0];
  const setPlaying = (now) => {
    playing = now;
    play.textContent = playing ? "Pause" : "Play";
    play.ariaLabel = `${play.textContent} ${panel.querySelector("h2").textContent}`;
  };
  play.onclick = () => setPlaying(!playing);
  step.onclick = () => (setPlaying(false), advance());
  restart.onclick = () => panel.dispatchEvent(new Event("input"));
  panel.addEventListener("input", () => ([running, rest] = [true, REST_FRAMES]));
  setInterval(() => playing && running && rest-- <= 0 && (running = advance()), FRAME_MS);
}

const updateAll = () => panels.forEach((panel) => panel.dispatchEvent(new Event("input")));
for (const panel of panels) panel.addEventListener("input", () => update(panel));
document.querySelector("fieldset").oninput = updateAll;
updateAll();
