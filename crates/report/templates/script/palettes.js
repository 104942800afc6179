// What the colours stand for. A palette gives each row a code, and each code a colour. The last code is grey.
const GREY = "#a3abb4";
const SHADES = 64;
const MOST_CLASSES = 36;

function classPalette(title, names, labels, grey, notes = []) {
  const codes = labels.map((label) => (label < 0 ? names.length : label));
  const sizes = new Int32Array(names.length + 1);
  for (let row = 0; row < codes.length; row++) sizes[codes[row]]++;
  const name = (code) => names[code] ?? grey;
  const colors = [...names.map((_, code) => atlas.colors[code]), GREY];
  return { title, codes, colors, sizes, notes, name, text: (row) => name(codes[row]) };
}

// Shades follow the ranks, so that a long tail does not leave the other rows alike.
function numberPalette(title, column) {
  const values = column.numbers();
  const sorted = sortedValues(values, some(20000));
  const edges = Array.from({ length: SHADES }, (_, shade) => quantile(sorted, (shade + 0.5) / SHADES));
  const codes = new Int32Array(atlas.rows);
  for (let row = 0; row < codes.length; row++) {
    let shade = 0;
    for (let step = SHADES / 2; step >= 1; step /= 2) if (values[row] >= edges[shade + step]) shade += step;
    codes[row] = Number.isNaN(values[row]) ? SHADES : shade;
  }
  const name = (code) => (code < SHADES ? figure(edges[code], edges.at(-1) - edges[0]) : "missing");
  const marks = [0, 16, 32, 48, 63].map((shade) => edges.lastIndexOf(edges[shade])).filter((shade) => shade >= 0);
  const listed = [...new Set(marks), ...(codes.includes(SHADES) ? [SHADES] : [])];
  return { title, codes, colors: [...atlas.shades, GREY], listed, name, text: (row) => cellOf(column, row) };
}

function cellOf(column, row) {
  const text = column.text(row);
  return text === "" ? "missing" : `${column.isRounded ? "≈ " : ""}${text}`;
}

// How many of the `rows` have each text, the commonest first.
function tally(column, rows) {
  const sizes = new Map();
  for (const row of rows) sizes.set(column.text(row), (sizes.get(column.text(row)) ?? 0) + 1);
  sizes.delete("");
  return [...sizes].sort((a, b) => b[1] - a[1]);
}

function columnPalette(column) {
  const kinds = tally(column, some(50000)).map(([kind]) => kind);
  if (column.numbers) {
    if (kinds.length > 12 || !kinds.every((kind) => Number.isInteger(Number(kind)))) return numberPalette(column.name, column);
    kinds.sort((a, b) => a - b);
  }
  const names = kinds.slice(0, MOST_CLASSES);
  const places = new Map(names.map((name, code) => [name, code]));
  const labels = new Int32Array(atlas.rows).map((_, row) => places.get(column.text(row)) ?? -1);
  const isOther = labels.some((label, row) => label < 0 && column.text(row) !== "");
  return { ...classPalette(column.name, names, labels, isOther ? "other" : "missing"), text: (row) => cellOf(column, row) };
}

// The choices of "Colour by". Each gives the palette for a map.
const TRUST = "Trust in the row’s place";
const trustPalettes = new Map(maps.map((map) => [map, once(() => numberPalette(`${TRUST} on ${map.name}`, map.trust))]));
const colorings = [
  ...groupings.map((own) => [own.name, once(() => classPalette(own.name, own.names, own.labels(), own.grey, own.notes))]),
  [TRUST, (map) => trustPalettes.get(map)()],
  ...columns.filter((column) => column.isOffered).map((column) => [column.name, once(() => columnPalette(column))]),
];

// On a dark page the darkest colours are lightened, by the rule that the style sheet has for the key.
const probe = element("canvas", { width: 1, height: 1 }).getContext("2d", { willReadFrequently: true });
const channels = new Map();
function channelsOf(color, least) {
  const themed = `oklch(from ${color} calc(l + ${least} * (1 - l)) c h)`;
  if (!channels.has(themed)) {
    probe.fillStyle = color;
    probe.fillStyle = themed;
    probe.fillRect(0, 0, 1, 1);
    channels.set(themed, [...probe.getImageData(0, 0, 1, 1).data.slice(0, 3)]);
  }
  return channels.get(themed);
}

function dot(color) {
  const made = element("span", { className: "dot" });
  made.style.setProperty("--color", color);
  return made;
}

// The lines of a palette's key. Those of classes can be picked.
function keyOf(palette) {
  const codes = palette.listed ?? [...palette.sizes.keys()].filter((code) => palette.sizes[code] > 0);
  return codes.map((code) => {
    const label = element("label", {}, dot(palette.colors[code]), element("span", {}, palette.name(code)));
    if (palette.sizes) {
      label.prepend(element("input", { type: "checkbox", value: code, autocomplete: "off" }));
      label.append(element("small", {}, [palette.notes[code], grouped(palette.sizes[code])].filter(Boolean).join(" · ")));
    }
    return element("li", {}, label);
  });
}
