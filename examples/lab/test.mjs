// Works the controls of the lab that is served at an address; see ./test.
import assert from "node:assert/strict";
import { setTimeout as pause } from "node:timers/promises";
import { launch } from "../../tests/report/browser.mjs";

const { send, run, until, resize, errors, close } = await launch();
const caption = (panel) => run((panel) => all(".caption")[panel].textContent, panel);
const picture = (panel) => run((panel) => all("canvas")[panel].toDataURL(), panel);
const match = async (panel) => Number((await caption(panel)).split(" ").pop());
const choose = (table) => run((table) => all("[name=table]")[table].click(), table);
const press = (name) => run((name) => one(`[aria-label='${name}']`).click(), name);
const set = (...values) => run((panel, control, value) => {
  const input = all("section")[panel].querySelectorAll("input, select")[control];
  input.value = value;
  input.dispatchEvent(new Event("input", { bubbles: true }));
}, ...values);

try {
  await resize(1280, 1100);
  await send("Page.navigate", { url: process.argv[2] });
  await until(() => all(".caption")[3].textContent);
  assert.ok(await run(() => one("#status").hidden && all("canvas, button").every((part) => part.ariaLabel)));
  for (const table of [2, 0]) {
    await choose(table);
    assert.ok((await match(1)) > 0.98 && (await match(3)) > 0.98, "density and single linkage find the shapes");
    assert.ok((await match(0)) < 0.5, "k-means does not");
  }
  await set(1, 0, 0.4);
  assert.match(await caption(1), /^Clusters: 1\./);
  await choose(1);
  await set(3, 1, 3);
  for (const panel of [0, 2, 3]) {
    await set(panel, 0, 4);
    assert.ok((await match(panel)) > 0.9, "four clusters match the blobs");
  }

  await until(() => all(".map .caption").every((line) => line.textContent === "Done"));
  for (const [panel, method] of [[4, "t-SNE"], [5, "UMAP"]]) {
    const done = await picture(panel);
    await press(`Pause ${method}`);
    await press(`Restart ${method}`);
    const start = await picture(panel);
    assert.equal(await caption(panel), "The random start");
    assert.ok(start !== done, "a restart shows at once");
    await pause(700);
    assert.ok((await picture(panel)) === start, "a paused map stays");
    await press(`Step ${method}`);
    assert.ok((await picture(panel)) !== start, "the first step moves it");
  }
  await choose(0);
  assert.equal(await caption(5), "The random start");
  assert.deepEqual(errors, []);

  await send("Network.enable");
  await send("Network.setBlockedURLs", { urls: ["*.wasm"] });
  await send("Page.reload", { ignoreCache: true });
  await until(() => one("#status").innerText.startsWith("The lab could not load"));
  console.log("The lab: passed");
} finally {
  await close();
}
