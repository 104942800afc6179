// Drives headless Chromium through its DevTools pipe, with the input that a person would give.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as pause } from "node:timers/promises";

export async function launch() {
  const profile = mkdtempSync(join(tmpdir(), "chromium-"));
  const options = ["headless", "disable-gpu", "disable-quic", "no-first-run", "disable-background-networking",
    "disable-component-update", "disable-sync", "disable-back-forward-cache", "remote-debugging-pipe", `user-data-dir=${profile}`];
  // Chromium will not start its sandbox as root.
  if (process.getuid() === 0) options.push("no-sandbox");
  const child = spawn("chromium", options.map((option) => `--${option}`), { stdio: ["ignore", "ignore", "ignore", "pipe", "pipe"] });

  const [waiting, errors] = [[], []];
  let [received, sessionId] = ["", undefined];
  child.stdio[4].setEncoding("utf8").on("data", (text) => {
    const messages = (received + text).split("\0");
    received = messages.pop();
    for (const { id, method, params, result, error } of messages.map((message) => JSON.parse(message))) {
      if (method === "Runtime.exceptionThrown") errors.push(params.exceptionDetails.exception.description);
      if (id) waiting[id - 1](result, error);
    }
  });
  const send = (method, params) => new Promise((resolve, reject) => {
    const id = waiting.push((result, error) => (error ? reject(new Error(`${method}: ${error.message}`)) : resolve(result)));
    child.stdio[3].write(`${JSON.stringify({ id, method, params, sessionId })}\0`);
  });
  const { targetId } = await send("Target.createTarget", { url: "about:blank" });
  ({ sessionId } = await send("Target.attachToTarget", { targetId, flatten: true }));
  await send("Runtime.enable");

  // Calls `work` in the page, where `one` and `all` find elements.
  async function run(work, ...values) {
    const helpers = "const one = (css) => document.querySelector(css), all = (css) => [...document.querySelectorAll(css)];";
    const expression = `{ ${helpers} (${work})(...${JSON.stringify(values)}) }`;
    const { result, exceptionDetails } = await send("Runtime.evaluate", { expression, awaitPromise: true, returnByValue: true });
    if (exceptionDetails) throw new Error(exceptionDetails.exception.description);
    return result.value;
  }
  async function until(holds, ...values) {
    for (const start = Date.now(); !(await run(holds, ...values).catch(() => false)); await pause(30)) {
      if (Date.now() > start + 60000) throw new Error(`waited in vain for ${holds} ${errors}`);
    }
  }
  const settle = () => run(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));
  const mouse = async (type, [x, y], more) => (await send("Input.dispatchMouseEvent", { type, x, y, ...more }), settle());

  return {
    send, run, until, settle, mouse, errors,
    resize: (width, height, mobile = false) => send("Emulation.setDeviceMetricsOverride", { width, height, mobile, deviceScaleFactor: 1 }),
    // Presses the button at the first of the points, and lets go at the last.
    async drag(points, modifiers = 0) {
      const held = { button: "left", clickCount: 1, modifiers };
      await mouse("mousePressed", points[0], held);
      for (const point of points.slice(1)) await mouse("mouseMoved", point, held);
      await mouse("mouseReleased", points.at(-1), held);
    },
    async press(key) {
      for (const type of ["keyDown", "keyUp"]) await send("Input.dispatchKeyEvent", { type, key });
      await settle();
    },
    async close() {
      sessionId = undefined;
      send("Browser.close");
      await once(child, "exit");
      rmSync(profile, { recursive: true, force: true, maxRetries: 5 });
    },
  };
}
