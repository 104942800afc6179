// What is said of one row, and of several.
const line = (name, ...value) => element("tr", {}, element("th", { scope: "row" }, name), element("td", {}, ...value));

function detailsOf(row, map) {
  return [
    line("Segment", dot(atlas.colors[segments.labels()[row]]), segmentOf(row)),
    line(`Trust on ${map.name}`, map.trust.text(row)),
    ...columns.map((column) => line(column.name, cellOf(column, row))),
  ];
}

// A number differs by how much more often a selected row's is above another row's than below it: Cliff's delta.
function numberContrast(column, sides) {
  const [inside, outside] = sides.map((rows) => sortedValues(column.numbers(), rows));
  if (!inside.length || !outside.length) return { size: 0 };
  let [below, notAbove, sum] = [0, 0, 0];
  for (const value of inside) {
    while (outside[below] < value) below++;
    while (outside[notAbove] <= value) notAbove++;
    sum += below + notAbove - outside.length;
  }
  const delta = sum / inside.length / outside.length;
  const medians = [inside, outside].map((values) => quantile(values, 0.5));
  const [own, other] = medians.map((median) => figure(median, Math.abs(medians[0] - medians[1])));
  const how = own === other ? `the same median, ${own}, but not the same spread` : `median ${own}, against ${other}`;
  return { size: Math.abs(delta), text: `${delta > 0 ? "Higher" : "Lower"}: ${how}` };
}

// A text differs by how much commoner one of its kinds is.
function textContrast(column, sides) {
  const [inside, outside] = sides.map((rows) => new Map(tally(column, rows).map(([kind, size]) => [kind, size / rows.length])));
  const lead = (kind) => inside.get(kind) - (outside.get(kind) ?? 0);
  const kind = [...inside.keys()].reduce((best, next) => (best === null || lead(next) > lead(best) ? next : best), null);
  const [own, other] = [inside, outside].map((shares) => Math.round(100 * (shares.get(kind) ?? 0)));
  return { size: kind === null || column.isName ? 0 : lead(kind), text: `${own}% are “${kind}”, against ${other}%` };
}

// The segments of the `rows`, which are `marked`, and the columns that best tell them from the others.
function contrastOf(rows, marked) {
  const sides = [some(20000, rows), some(40000).filter((row) => !marked[row])];
  const contrasts = columns.map((column) => ({ column, ...(column.numbers ? numberContrast : textContrast)(column, sides) }));
  const notable = contrasts.filter(({ size }) => size >= 0.2 && sides[1].length).sort((a, b) => b.size - a.size);
  const makeup = tally({ text: segmentOf }, rows).slice(0, 5).map(([name, size]) => `${name} (${grouped(size)})`);
  const lines = notable.slice(0, 8).map(({ column, text }) => line(column.name, text));
  return [line("Segments", makeup.join(", ")), ...(lines.length ? lines : [line("Columns", "None sets these rows apart.")])];
}

// A cell as `--rows` writes it: behind an apostrophe if a spreadsheet would run it, and quoted if one could split it.
function escaped(text) {
  const safe = /^\s*[=+\-@]./s.test(text) && !Number.isFinite(Number(text)) ? `'${text}` : text;
  return /[",;\t\r\n]/.test(safe) ? `"${safe.replaceAll('"', '""')}"` : safe;
}

function csvOf(rows) {
  const names = columns.map(({ name, isRounded }) => (isRounded ? `${name} (rounded)` : name));
  const unused = (name) => (names.includes(name) ? unused(`new_${name}`) : name);
  const header = [unused("row"), ...names, unused("segment")];
  const cells = (row) => [String(rowNumbers[row]), ...columns.map((column) => column.text(row)), segmentOf(row)];
  const lines = [header, ...rows.map(cells)].map((texts) => `${texts.map(escaped).join(",")}\n`);
  return new Blob([lines.join("")], { type: "text/csv" });
}
