// Acts through the controls of a report, and judges by what is shown.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { launch } from "./browser.mjs";

// Three groups far apart, of 30, 60 and 90 rows. One name is markup and one a formula, which must stay text.
const LONG = "A customer with a very long name that differs from another only at the";
const names = { 3: "Zoë Ångström junior", 5: "=1+1", 7: "<img src=x>", 40: "Zoë Ångström", 41: `${LONG} end`, 42: `${LONG} close` };
let state = 1;
const noise = () => (state = (state * 48271) % 2147483647) / 2147483647;
const lines = Array.from({ length: 180 }, (_, row) => {
  const group = (row >= 30) + (row >= 90);
  const place = [0, 1, 2].map((axis) => (row === 7 && axis === 1 ? 1.001 : (9 * (group === axis) + noise()).toFixed(4)));
  return `${names[row] ?? `item ${row}`},kind ${group},${1950 + row % 9},${place}\n`;
});
const folder = mkdtempSync(join(tmpdir(), "report-"));
const file = join(folder, "report.html");
execFileSync(process.argv[2], ["explore", "-", "--quiet", "--names", "big", "-o", file], { input: `name,kind,year,x,y,z\n${lines.join("")}` });

const { send, run, until, settle, mouse, drag, press, resize, errors, close } = await launch();
const ready = () => until(() => one("#key li") && !one("#loading"));
const text = (css) => run((css) => one(css).innerText, css);
const shows = (css) => run((css) => one(css).checkVisibility(), css);
const click = async (css, at = 0) => (await run((css, at) => all(css)[at].click(), css, at), settle());
const picture = (css = "#map") => run((css) => one(css).toDataURL(), css);
const enter = (css, value) => run((css, value) => {
  one(css).value = value;
  one(css).dispatchEvent(new Event("input", { bubbles: true }));
}, css, value);
// A point on the screen, by its share of the way across and down the map.
const spot = (across, down) => run((across, down) => {
  one("#map").scrollIntoView({ block: "center" });
  const { x, y, width, height } = one("#map").getBoundingClientRect();
  return [x + across * width, y + down * height];
}, across, down);
// How many of the map's pixels are not faded.
const strong = () => run(() => {
  const { data } = one("#map").getContext("2d").getImageData(0, 0, one("#map").width, one("#map").height);
  return data.filter((value, at) => at % 4 === 3 && value > 210).length;
});

const checks = {
  async "each map is drawn, with its scores and labels"() {
    const pictures = new Set();
    for (const [at, name] of ["t-SNE", "UMAP", "PCA"].entries()) {
      await click("[name=map]", at);
      assert.ok((await text("#scores")).startsWith(name));
      assert.match(await run(() => one("#map").ariaLabel), /In view: big, 1, 2\./);
      pictures.add(await picture());
    }
    assert.equal(pictures.size, 3);
    assert.equal(await run(() => new Set(all(".trials canvas").map((small) => small.toDataURL())).size), 6);
    assert.ok(await run(() => all("nav a").every((link) => one(link.hash))));
  },

  async "colours and keys follow the choice"() {
    const [map, small] = [await picture(), await picture(".trials canvas")];
    await enter("#palette", "year");
    assert.notEqual(await picture(".trials canvas"), small);
    assert.match(await text("aside"), /^year\s+1950\s+20/);
    await enter("#palette", "Trust in the row’s place");
    await click("[name=map]", 1);
    assert.match(await text("#key-title"), /on UMAP$/);
    assert.equal(await picture(".trials canvas"), small);
    await enter("#palette", "name");
    assert.match(await text("#key"), /other\s+144$/);

    await enter("#palette", "kind");
    assert.match(await text("#key"), /kind 2\s*90\s*kind 1\s*60\s*kind 0\s*30/);
    assert.notEqual(await picture(), map);
    const whole = await strong();
    await click("#key input", 2);
    assert.ok((await strong()) < 0.7 * whole);
    await click("#key input", 2);
    assert.equal(await strong(), whole);
  },

  async "a search leads to a row and all its values"() {
    await enter("#search", "zoe ANGSTROM");
    assert.equal(await text("#results"), "Zoë Ångström (row 41)\nZoë Ångström junior (row 4)");
    await enter("#search", "at the close");
    assert.equal(await text("#results"), `${LONG} close (row 43)`);
    await enter("#search", "row 100");
    assert.equal(await text("#results"), "item 99 (row 100)");

    await enter("#search", "<IMG");
    await click("#results button");
    assert.match(await text("#panel"), /^<img src=x> \(row 8\)\s+Segment\s+2\s+Trust on t-SNE\s+[01]\.\d\d\s.*year\s+1957\s.*y\s+1\.001\s/s);
    await mouse("mouseMoved", await spot(0.505, 0.505));
    assert.equal(await text("#tip"), "<img src=x> (row 8)\nSegment: 2");
    assert.ok(await run(() => !one("img")));
    await click("[name=map]", 1);
    assert.ok(!(await shows("#tip")));

    await click("#panel [data-key=Escape]");
    assert.ok(!(await shows("#panel")));
    await drag([await spot(0.5, 0.5)]);
    assert.equal(await text("#panel h3"), "<img src=x> (row 8)");
    await click("#Outliers [data-row]");
    assert.equal(await text("#panel h3"), await text("#Outliers [data-row]"));
    await enter("#search", "at the close");
    await click("#results button");
    assert.ok(await run(() => one("#panel th").clientWidth > 80));
  },

  async "the wheel, a drag, a pinch and keys move the map"() {
    const [home, [x, y]] = [await picture(), await spot(0.5, 0.5)];
    const touch = (type, reach) => send("Input.dispatchTouchEvent", { type, touchPoints: reach ? [{ x: x - reach, y }, { x: x + reach, y }] : [] });
    const moves = [
      () => mouse("mouseWheel", [x, y], { deltaX: 0, deltaY: -200 }),
      () => drag([[x, y], [x + 40, y + 10]]),
      async () => (await touch("touchStart", 30), await touch("touchMove", 60), await touch("touchEnd"), settle()),
      () => press("ArrowLeft"),
      () => press("+"),
      () => click("[data-key='-']"),
    ];
    for (const move of moves) {
      await run(() => one("#map").focus({ preventScroll: true }));
      await move();
      assert.notEqual(await picture(), home, String(move));
      await press("0");
      assert.equal(await picture(), home);
    }
    await press("Enter");
    assert.match(await text("#panel"), /\(row \d+\)\s+Segment/);
  },

  async "a lasso describes its rows and downloads them"() {
    await enter(".cards article:last-child input", 'the "few"');
    assert.match(await text("#key"), /the "few"/);
    assert.match(await text(".profile thead"), /big\s+1\s+the "few"/);
    await click("[name=map]", 2);
    await enter("#search", "<img");
    await click("#results button");
    const SHIFT = 8;
    await drag([await spot(0.2, 0.2), await spot(0.8, 0.2), await spot(0.8, 0.8), await spot(0.2, 0.8)], SHIFT);
    const said = await text("#panel");
    for (const part of [/^30 rows selected/, /x\s+Higher: median 9\.\d+, against 0\./, /100% are “kind 0”, against 0%/]) assert.match(said, part);
    const csv = await run(() => new Promise((done) => {
      URL.createObjectURL = (blob) => (done(blob.text()), "#");
      HTMLAnchorElement.prototype.click = () => {};
      one("#download").click();
    }));
    assert.equal(csv.split("\n").length, 32);
    assert.match(csv, /\n6,'=1\+1,/);
    assert.match(csv, /^row,name,kind,year,x,y,z,segment\n.*\n8,<img src=x>,kind 0,1957,9\.\d+,1\.001,0\.\d+,"the ""few"""\n/s);
  },

  async "after Back, the controls say what is shown"() {
    await click("[name=map]", 1);
    await enter("#palette", "kind");
    await send("Page.navigate", { url: "about:blank" });
    await until(() => !one("#map"));
    await run(() => history.back());
    await ready();
    await settle();
    assert.equal(await text("#key-title"), await run(() => one("#palette").value));
    assert.ok((await text("#scores")).startsWith(await run(() => one("[name=map]:checked").value)));
  },

  async "the page suits a phone, the dark and paper"() {
    const light = await picture();
    await send("Emulation.setEmulatedMedia", { features: [{ name: "prefers-color-scheme", value: "dark" }] });
    await settle();
    assert.notEqual(await picture(), light);
    assert.deepEqual(await run(() => [getComputedStyle(document.body).backgroundColor, getComputedStyle(one(".chart rect")).fill]), Array(2).fill("rgb(20, 25, 31)"));
    await send("Emulation.setEmulatedMedia", { features: [] });

    await resize(375, 700, true);
    await settle();
    assert.ok(await run(() => document.documentElement.scrollWidth <= 375));
    assert.ok(await run(() => all(".chart text").every((text) => text.getAttribute("font-size") * Math.hypot(text.getScreenCTM().a, text.getScreenCTM().b) >= 10)));

    await resize(700, 900);
    await send("Emulation.setEmulatedMedia", { media: "print" });
    assert.ok(await run(() => all("table").every((table) => table.getBoundingClientRect().right <= 700)));
    assert.ok(await shows("#key-title"));
    await send("Emulation.setEmulatedMedia", { media: "" });
  },
};

for (const [name, check] of Object.entries(checks)) {
  try {
    await resize(1280, 900);
    await run(() => one("#key")?.remove());
    await send("Page.navigate", { url: `file://${file}` });
    await ready();
    await check();
    assert.deepEqual(errors.splice(0), []);
  } catch (error) {
    console.error(`The report fails: ${name}\n${error.stack.slice(0, 1500)}`);
    process.exitCode = 1;
  }
}
await close();
rmSync(folder, { recursive: true });
console.log(`The report: ${process.exitCode ? "failed" : "passed"}`);
