// Finds rows by their numbers, or by the words in any of their cells.

// Without case or accents. The letters with a stroke have no accent to take off.
const PLAIN = { ß: "ss", æ: "ae", œ: "oe", ø: "o", ł: "l", đ: "d", ı: "i", ς: "σ" };
const folded = (text) => text.toLowerCase().normalize("NFKD").replace(/\p{M}/gu, "").replace(/[ßæœøłđıς]/g, (letter) => PLAIN[letter]);

const searched = once(() => {
  const texts = columns.filter((column) => !column.numbers).sort((a, b) => b.isName - a.isName);
  return texts.map((column) => folded(textOf(column.blob)).split("\0"));
});

// The rows with a cell that is the `query`, then the row of that number, then those that start with it or hold it.
function find(query) {
  const [sought, ranks] = [folded(query), new Uint8Array(atlas.rows)];
  const [EXACT, NUMBER, START, PART] = [4, 3, 2, 1];
  for (const cells of searched()) {
    for (let row = 0; row < cells.length; row++) {
      const at = cells[row].indexOf(sought);
      if (at >= 0) ranks[row] = Math.max(ranks[row], at > 0 ? PART : cells[row].trim() === sought ? EXACT : START);
    }
  }
  const numbered = rowNumbers.indexOf(Number(/^(?:row )?([\d,]+)$/.exec(sought)?.[1].replaceAll(",", "")));
  if (numbered >= 0) ranks[numbered] = Math.max(ranks[numbered], NUMBER);
  const found = [[], [], [], [], []];
  ranks.forEach((rank, row) => rank && found[rank].push(row));
  return [].concat(...found.reverse());
}
