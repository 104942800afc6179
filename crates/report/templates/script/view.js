// A sheet on a canvas. Places run from 0 to the sheet's `side`; pixels are those of CSS.
const MOST_DISCS = 8000;

class View {
  constructor(canvas, sheet) {
    this.canvas = canvas;
    this.show(sheet);
  }

  show(sheet) {
    const [left, top, right, bottom] = sheet.frame;
    Object.assign(this, { sheet, zoom: 1, center: [(left + right) / 2, (top + bottom) / 2] });
  }

  // A place is at `origin + scale * place`.
  get transform() {
    const [[left, top, right, bottom], size] = [this.sheet.frame, [this.canvas.clientWidth, this.canvas.clientHeight]];
    const scale = 0.92 * this.zoom * Math.min(size[0] / (right - left || 1), size[1] / (bottom - top || 1));
    return { scale, size, origin: size.map((length, axis) => length / 2 - scale * this.center[axis]) };
  }

  pixelOf(point) {
    const { scale, origin } = this.transform;
    return this.sheet.places().map((places, axis) => origin[axis] + scale * places[point]);
  }

  pan(pixels) {
    const { scale } = this.transform;
    this.center = this.center.map((place, axis) => Math.min(Math.max(place - pixels[axis] / scale, 0), this.sheet.side));
  }

  // Zooms so that what is under the `pixel` stays there.
  magnify(factor, pixel) {
    const [{ size }, before] = [this.transform, this.zoom];
    this.zoom = Math.min(Math.max(before * factor, 0.02), 2000);
    if (pixel) this.pan(pixel.map((at, axis) => (size[axis] / 2 - at) * (this.zoom / before - 1)));
  }

  goTo(point) {
    this.center = this.sheet.places().map((places) => places[point]);
    this.zoom = Math.max(this.zoom, 2, Math.sqrt(this.sheet.count) / 30);
  }

  // The nearest point within `reach` of a pixel, or -1. Of several, one that is `wanted` comes first.
  pointAt([x, y], reach, wanted) {
    const [{ scale, origin: [left, top] }, [xs, ys]] = [this.transform, this.sheet.places()];
    let [best, least] = [-1, Infinity];
    for (let point = 0; point < xs.length; point++) {
      const square = (left + scale * xs[point] - x) ** 2 + (top + scale * ys[point] - y) ** 2;
      if (square > reach * reach) continue;
      const rank = wanted && !wanted[point] ? square + 2 * reach * reach : square;
      if (rank < least) [best, least] = [point, rank];
    }
    return best;
  }

  // Draws the points. Those whose rows are not `wanted` fade.
  draw(palette, wanted) {
    const { canvas, sheet } = this;
    const [{ scale, origin: [left, top], size: [width, height] }, [xs, ys]] = [this.transform, sheet.places()];
    const ratio = Math.min(Math.max(devicePixelRatio, 1), 2);
    Object.assign(canvas, { width: width * ratio, height: height * ratio });
    const pen = canvas.getContext("2d");
    pen.scale(ratio, ratio);
    if (!width || !height) return pen;

    // Each visible point's pixel and row: the wanted from the front, and the faded from the back.
    const seen = (this.seen = this.seen?.length === 3 * xs.length ? this.seen : new Float32Array(3 * xs.length));
    let [front, back] = [0, seen.length];
    for (let point = 0; point < xs.length; point++) {
      const x = left + scale * xs[point];
      const y = top + scale * ys[point];
      if (x < 0 || y < 0 || x >= width || y >= height) continue;
      const row = sheet.rows ? sheet.rows[point] : point;
      const at = wanted && !wanted[row] ? (back -= 3) : (front += 3) - 3;
      seen[at] = x;
      seen[at + 1] = y;
      seen[at + 2] = row;
    }
    const lift = Number(getComputedStyle(canvas).getPropertyValue("--lift"));
    const colors = palette.colors.map((color) => channelsOf(color, lift));
    const radiusFor = (points) => Math.min(5, Math.max(1.5, Math.sqrt((width * height) / points) / 6));
    for (const [layer, opacity] of [[seen.subarray(back), 0.14], [seen.subarray(0, front), 0.85]]) {
      pen.globalAlpha = opacity;
      if (layer.length / 3 > MOST_DISCS) this.blend(pen, layer, palette.codes, colors.flat());
      else this.discs(pen, layer, palette.codes, colors, radiusFor(opacity > 0.5 ? front / 3 : (front + layer.length) / 3));
    }
    pen.globalAlpha = 1;
    return pen;
  }

  discs(pen, layer, codes, colors, radius) {
    const styles = colors.map((color) => `rgb(${color})`);
    for (let at = 0; at < layer.length; at += 3) {
      pen.fillStyle = styles[codes[layer[at + 2]]];
      pen.beginPath();
      pen.arc(layer[at], layer[at + 1], radius, 0, 2 * Math.PI);
      pen.fill();
    }
  }

  // Too many points for discs: each cell of a grid gets the mean colour of its own, the stronger the more they are.
  blend(pen, layer, codes, colors) {
    const cell = layer.length / 3 > 150000 ? 1 : 2;
    const [width, height] = this.transform.size.map((length) => Math.ceil(length / cell));
    const sums = new Uint32Array(4 * width * height);
    for (let at = 0; at < layer.length; at += 3) {
      const sum = 4 * (((layer[at + 1] / cell) | 0) * width + ((layer[at] / cell) | 0));
      const color = 3 * codes[layer[at + 2]];
      sums[sum] += colors[color];
      sums[sum + 1] += colors[color + 1];
      sums[sum + 2] += colors[color + 2];
      sums[sum + 3]++;
    }
    const image = new ImageData(width, height);
    const { data } = image;
    for (let sum = 0; sum < sums.length; sum += 4) {
      const count = sums[sum + 3];
      if (!count) continue;
      for (let channel = sum; channel < sum + 3; channel++) data[channel] = sums[channel] / count;
      data[sum + 3] = 255 - 80 / count;
    }
    const grid = element("canvas", { width, height });
    grid.getContext("2d").putImageData(image, 0, 0);
    pen.imageSmoothingEnabled = false;
    pen.drawImage(grid, 0, 0, width * cell, height * cell);
  }

  // Writes each class's name where its visible rows are thickest, the largest first, where there is room.
  label(pen, palette) {
    const [{ scale, origin, size }, places] = [this.transform, this.sheet.places()];
    const members = palette.colors.map(() => []);
    for (const row of some(20000)) {
      const pixel = [origin[0] + scale * places[0][row], origin[1] + scale * places[1][row]];
      if (pixel[0] > 0 && pixel[1] > 0 && pixel[0] < size[0] && pixel[1] < size[1]) members[palette.codes[row]].push(pixel);
    }
    const [style, boxes] = [getComputedStyle(this.canvas), []];
    Object.assign(pen, { font: `600 14px ${style.fontFamily}`, textAlign: "center", textBaseline: "middle", lineJoin: "round" });
    Object.assign(pen, { lineWidth: 4, strokeStyle: style.backgroundColor, fillStyle: style.color });
    for (const code of [...members.keys()].slice(0, -1).sort((a, b) => members[b].length - members[a].length)) {
      // A few strays do not stand for their class.
      if (members[code].length < Math.min(8, (palette.sizes[code] * Math.min(1, 20000 / atlas.rows)) / 10) || !members[code].length) continue;
      const sample = members[code].filter((_, at, all) => at % Math.ceil(all.length / 200) === 0);
      const density = sample.map((a) => sample.reduce((sum, b) => sum + 1 / (40 ** 2 + (a[0] - b[0]) ** 2 + (a[1] - b[1]) ** 2), 0));
      const pixel = sample[density.indexOf(Math.max(...density))];
      const half = Math.min(pen.measureText(palette.name(code)).width, 240) / 2 + 3;
      const [x, y] = [half, 10].map((margin, axis) => Math.min(Math.max(pixel[axis], margin), size[axis] - margin));
      if (boxes.some((box) => Math.abs(box.x - x) < box.half + half && Math.abs(box.y - y) < 16)) continue;
      boxes.push({ x, y, half, name: palette.name(code) });
      pen.strokeText(palette.name(code), x, y, 240);
      pen.fillText(palette.name(code), x, y, 240);
    }
    return boxes.map(({ name }) => name);
  }

  // The points inside a polygon of pixels.
  inside(polygon) {
    const [{ scale, origin: [left, top], size: [width, height] }, [xs, ys]] = [this.transform, this.sheet.places()];
    const pen = element("canvas", { width, height }).getContext("2d");
    polygon.forEach((pixel) => pen.lineTo(...pixel));
    pen.fill();
    const [{ data }, points] = [pen.getImageData(0, 0, width, height), []];
    for (let point = 0; point < xs.length; point++) {
      const x = Math.floor(left + scale * xs[point]);
      const y = Math.floor(top + scale * ys[point]);
      if (x >= 0 && x < width && data[4 * (y * width + x) + 3] > 127) points.push(point);
    }
    return points;
  }
}
