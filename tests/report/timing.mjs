// Times a report in headless Chromium: opening it, and redrawing its map. Usage: node tests/report/timing.mjs PAGE
import { resolve } from "node:path";
import { launch } from "./browser.mjs";

const { send, run, until, resize, close } = await launch();
await resize(1280, 900);
await send("Page.navigate", { url: `file://${resolve(process.argv[2])}` });
await until(() => one("#key li") && !one("#loading"));
console.log(`Opened in ${Math.round(await run(() => performance.now()))} ms`);
const times = await run(async () => {
  const times = [];
  one("#map").scrollIntoView();
  for (const key of ["ArrowLeft", "ArrowRight", ..."-+++++++++", "0"]) {
    await new Promise((done) => setTimeout(done, 100));
    one("#map").dispatchEvent(new KeyboardEvent("keydown", { key }));
    // Frame callbacks run in order, and a task after them waits for the painting.
    const start = performance.now();
    await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
    times.push(Math.round(performance.now() - start));
  }
  return times;
});
console.log(`Redrawn in ${times.join(", ")} ms`);
await close();
