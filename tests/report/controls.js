// Appended to a report by ./run. It acts through the controls, and judges by what is shown.
{
  const one = (selector) => document.querySelector(selector);
  const every = (selector) => [...document.querySelectorAll(selector)];
  const picture = (selector = "#map") => one(selector).toDataURL();
  const keys = () => every(".key").filter((list) => list.checkVisibility());
  const failures = [];
  const expect = (what, holds) => holds || failures.push(what);
  const enter = (selector, change) => {
    change(one(selector));
    one(selector).dispatchEvent(new Event("input", { bubbles: true }));
  };
  const colorBy = (name) =>
    enter("#palette", (select) => ([...select.options].find((option) => !option.disabled && option.text.startsWith(name)).selected = true));
  // The pixels of the map that are not faded, as [x, y] on the screen.
  const strong = () => {
    const [map, box] = [one("#map"), one("#map").getBoundingClientRect()];
    const { data } = map.getContext("2d").getImageData(0, 0, map.width, map.height);
    const [pixels, zoom] = [[], box.width / map.width];
    for (let at = 0; at < data.length / 4; at++) {
      if (data[4 * at + 3] > 210) pixels.push([box.x + (at % map.width) * zoom, box.y + Math.floor(at / map.width) * zoom]);
    }
    return pixels;
  };
  const pointAt = ([clientX, clientY]) => one("#map").dispatchEvent(new PointerEvent("pointermove", { clientX, clientY }));
  const middle = (pixels) => [0, 1].map((axis) => pixels.reduce((sum, pixel) => sum + pixel[axis], 0) / pixels.length);

  try {
    const maps = every("[name=map]").map((radio) => {
      radio.click();
      expect(`${radio.value} is drawn, with its scores`, strong().length > 100 && one("#scores").textContent.startsWith(radio.value));
      return picture();
    });
    expect("the three maps differ", new Set(maps).size === 3);
    expect("the six small maps differ", new Set(every(".trials canvas").map((small) => small.toDataURL())).size === 6);

    colorBy("Trust");
    one("[name=map]").click();
    expect("trust follows the map", one("#palette").selectedOptions[0].dataset.map === "t-SNE" && keys().length === 1);
    const before = [picture(), picture(".trials canvas")];
    colorBy("kind");
    expect("a column colours every map", picture() !== before[0] && picture(".trials canvas") !== before[1]);
    expect("its key counts the rows", keys().length === 1 && /kind 2\s*90\s*kind 1\s*60\s*kind 0\s*30/.test(keys()[0].textContent));

    const whole = strong().length;
    const box = keys()[0].querySelector("[data-name='kind 0']");
    box.click();
    expect("picking a group fades the others", strong().length > 0 && strong().length < whole / 2);
    box.click();
    expect("and they come back", strong().length === whole);

    enter("#search", (field) => (field.value = "<IMG"));
    expect("a search finds one row", one("#found").textContent.startsWith("1 of"));
    const place = middle(strong());
    pointAt(place);
    expect("pointing names it, as text", one("#tip").checkVisibility() && one("#tip").textContent === "<img src=x> (row 8)\nkind: kind 0" && !one("img"));
    colorBy("x");
    pointAt(place);
    expect("and gives its number", /\nx: (9|10)/.test(one("#tip").textContent));
    one("#map").dispatchEvent(new PointerEvent("pointerleave"));
    expect("the name goes with the pointer", !one("#tip").checkVisibility());

    expect("every link has its section", every("nav a").every((link) => one(link.hash)));
    expect("nothing is wider than the window", document.documentElement.scrollWidth <= innerWidth);
  } catch (error) {
    failures.push(error.message);
  }
  document.body.append(Object.assign(document.createElement("pre"), { id: "verdict", textContent: failures.join("; ") || "passed" }));
}
