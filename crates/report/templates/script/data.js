// Unpacks what src/page/atlas wrote. Users' text is only ever read and written as text.
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const one = (selector) => document.querySelector(selector);
const grouped = (count) => count.toLocaleString("en");
const counted = (count, noun) => `${grouped(count)} ${noun}${count === 1 ? "" : "s"}`;

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function once(make) {
  let made;
  return () => (made ??= make());
}

async function inflate({ textContent }) {
  const packed = Uint8Array.fromBase64?.(textContent) ?? bytesOf(atob(textContent));
  const stream = new Blob([packed]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

function bytesOf(text) {
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return bytes;
}

const blobs = await Promise.all(all("script.blob").map(inflate));
const textOf = (blob) => new TextDecoder("utf-8", { ignoreBOM: true }).decode(blobs[blob]);
const atlas = JSON.parse(textOf(blobs.length - 1));

// Whole numbers, stored as the lowest byte of each, then the next byte of each, and so on.
function integers(blob, count = atlas.rows) {
  const [bytes, values] = [blobs[blob], new Int32Array(count)];
  for (let start = 0, shift = 0; start < bytes.length; start += count, shift += 8) {
    for (let at = 0; at < count; at++) values[at] |= bytes[start + at] << shift;
  }
  return values;
}

// A column has `text(row)`, and `numbers()` if it holds those. A missing cell is empty, or NaN.
function columnOf(column) {
  if (column.levels) {
    const [codes, levels] = [once(() => integers(column.blob)), ["", ...column.levels]];
    const values = levels.map((level) => (level === "" ? NaN : Number(level)));
    const numbers = once(() => new Float64Array(atlas.rows).map((_, row) => values[codes()[row]]));
    return { ...column, text: (row) => levels[codes()[row]], numbers };
  }
  const cells = once(() => textOf(column.blob).split("\0"));
  const numbers = once(() => Float64Array.from(cells(), (cell) => (cell === "" ? NaN : Number(cell))));
  return { ...column, text: (row) => cells()[row], numbers: column.isNumber && numbers };
}

// A sheet has a place for each of its points. The small maps have only some `rows`.
function sheetOf(sheet, rows) {
  const count = rows?.length ?? atlas.rows;
  return { ...sheet, rows, count, places: once(() => sheet.blobs.map((blob) => integers(blob, count))) };
}

const columns = atlas.columns.map(columnOf);
const maps = atlas.maps.map((map) => ({ ...sheetOf(map), trust: columnOf(map.trust) }));
const trials = atlas.trials.map((trial) => sheetOf(trial, atlas.checked));
// A label is an index into `names`, or -1 for grey.
const groupings = atlas.groupings.map((own) => ({ ...own, labels: once(() => integers(own.blob).map((code) => code - 1)) }));
const segments = groupings[0];
const segmentOf = (row) => segments.names[segments.labels()[row]];

// Each row's number in the table, from 1.
const rowNumbers = integers(atlas.steps);
for (let row = 1; row < atlas.rows; row++) rowNumbers[row] += rowNumbers[row - 1];

function nameOf(row) {
  const name = columns.find((column) => column.isName)?.text(row);
  return name ? `${name} (row ${rowNumbers[row]})` : `Row ${rowNumbers[row]}`;
}

// At most so many of the `rows`, evenly spread; of all the rows by default.
function some(most, rows) {
  const count = rows?.length ?? atlas.rows;
  const length = Math.min(most, count);
  return Array.from({ length }, (_, at) => Math.floor((at * count) / length)).map((at) => (rows ? rows[at] : at));
}

const sortedValues = (values, rows) => Float64Array.from(rows, (row) => values[row]).filter(Number.isFinite).sort();

function quantile(sorted, share) {
  const place = share * (sorted.length - 1);
  return sorted[Math.floor(place)] * (1 - (place % 1)) + sorted[Math.ceil(place)] * (place % 1);
}

// A number with the digits that tell it from others that lie within `spread` of it.
function figure(value, spread) {
  const digits = 3 + Math.max(0, Math.ceil(Math.log10(Math.abs(value) / (spread || Infinity))));
  return String(Math.abs(value) >= 10 ** digits ? Math.round(value) : Number(value.toPrecision(Math.min(digits, 15))));
}
