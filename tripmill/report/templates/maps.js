/* Maps on plain x and y axes, in Web Mercator: true in shape at any latitude, and in need of no WebGL.
   x is degrees east, carried on past 180 where a scene crosses that meridian; y is in the same unit. */

const GROUND = JSON.parse(document.getElementById("ground").textContent);
const RADIANS = Math.PI / 180;
const METRES_PER_DEGREE = 111195;
const TILE_PIXELS = 256;
const DEEPEST_TILES = 19;
const CLOSEST_DEGREES = 0.012;

const toY = (lat) => Math.asinh(Math.tan(Math.max(-89.99, Math.min(89.99, lat)) * RADIANS)) / RADIANS;
const toLat = (y) => Math.atan(Math.sinh(y * RADIANS)) / RADIANS;
const nearest = (lon, to) => lon - 360 * Math.round((lon - to) / 360);
const integers = (text) => new Int32Array(Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0)).buffer);
const extent = (values) => values.reduce(([low, high], v) => [Math.min(low, v), Math.max(high, v)], [Infinity, -Infinity]);

/* A layer's runs of positions, each as its feature and its points on the plane. */
function project({ points, sizes, feature }, middle) {
  const [degrees, features] = [integers(points), integers(feature)];
  let next = 0;
  return Array.from(integers(sizes), (size, run) => {
    let x = middle;
    const points = Array.from({ length: size }, () => {
      x = nearest(degrees[next++] / GROUND.unitsPerDegree, x);
      return [x, toY(degrees[next++] / GROUND.unitsPerDegree)];
    });
    return { feature: features[run], points };
  });
}

/* All lines or areas of one style as a single path, which is far quicker than a trace with gaps. */
function path(runs, style, isArea) {
  const closed = (run) => (isArea || run.points.length === 1 ? "Z" : "");
  const text = (point) => point.map((value) => value.toFixed(6)).join(",");
  return {
    type: "path",
    layer: "between",
    path: runs.map((run) => `M${run.points.map(text).join("L")}${closed(run)}`).join(""),
    fillcolor: isArea ? `${style.colour.slice(0, 7)}18` : CLEAR,
    line: { color: style.colour, width: style.size, dash: style.dashed ? `1px,${2 * style.size + 1}px` : "solid" },
  };
}

/* Dots; or for lines, unseen points along them, since plotly.js answers clicks only on the points of a trace. */
function trace(layer, runs, style) {
  const halves = (points) => points.slice(1).map(([x, y], i) => [(x + points[i][0]) / 2, (y + points[i][1]) / 2]);
  const spots = runs.flatMap(({ feature, points }) => [...points, ...halves(points)].map(([x, y]) => ({ x, y, feature })));
  return {
    x: spots.map((spot) => spot.x),
    y: spots.map((spot) => spot.y),
    customdata: spots.map((spot) => spot.feature),
    meta: layer.name,
    mode: { dots: "markers", labels: "text" }[layer.kind] ?? "none",
    text: layer.kind === "labels" ? spots.map((spot) => `   ${spot.feature + 1}`) : "",
    textposition: "top right",
    textfont: { color: style.colour, size: style.size, weight: 700, family: "sans-serif", shadow: "0 0 3px #fff, 0 0 3px #fff" },
    marker: { color: style.colour, size: style.size, line: { color: style.colour === "#ffffff" ? "#1b2430" : "#fff", width: 1.2 } },
    hoverinfo: layer.notes.length ? "none" : "skip",
  };
}

class SceneMap {
  constructor(figure) {
    const { layers, box } = JSON.parse(figure.dataset.scene);
    const middle = (box.west + box.east) / 2;
    this.figure = figure;
    this.plot = figure.querySelector(".plot");
    this.views = figure.querySelector(".views");
    this.home = this.window = [[box.west, box.east], [toY(box.south), toY(box.north)]];
    this.layers = [GROUND.tiles ? null : GROUND.streets, ...layers]
      .filter(Boolean)
      .map((layer) => ({ ...layer, runs: project(layer.shapes, middle) }));
    this.picked = [];
    this.draw();
    this.listen();
  }

  /* Draw everything, with all of `window` in sight and one scale on both axes. */
  draw() {
    const [width, height] = [this.plot.clientWidth, this.plot.clientHeight];
    const [[west, east], [south, north]] = this.window;
    const perPixel = Math.max((east - west) / width, (north - south) / height);
    const around = (middle, pixels) => [middle - (pixels * perPixel) / 2, middle + (pixels * perPixel) / 2];
    const [x, y] = [around((west + east) / 2, width), around((south + north) / 2, height)];
    const axis = { showticklabels: false, zeroline: false, showgrid: !GROUND.streets && !GROUND.tiles, gridcolor: "#f0f1f2" };
    const { traces, shapes } = this.marks();
    const layout = {
      width, height, shapes,
      images: this.tiles(x, y),
      xaxis: { ...axis, range: x },
      yaxis: { ...axis, range: y },
      margin: { l: 0, r: 0, t: 0, b: 0 },
      paper_bgcolor: CLEAR, plot_bgcolor: CLEAR,
      dragmode: "pan", hovermode: "closest", hoverdistance: 14, showlegend: false,
    };
    Plotly.react(this.plot, traces, layout, { ...PLOT_OPTIONS, scrollZoom: true });
    this.showScale(perPixel, (south + north) / 2);
  }

  marks() {
    const [traces, shapes] = [[], []];
    for (const layer of this.layers) {
      const classes = layer.classes[this.views?.selectedIndex ?? 0] ?? layer.classes[0];
      layer.styles.forEach((style, place) => {
        const runs = layer.runs.filter((run) => (classes?.[run.feature] ?? 0) === place);
        if (!runs.length) return;
        const isPath = layer.kind === "lines" || layer.kind === "areas";
        if (isPath) shapes.push(path(runs, style, layer.kind === "areas"));
        if (!isPath || layer.notes.length) traces.push(trace(layer, runs, style));
      });
    }
    if (this.picked.length) {
      const size = this.picked[0].points.length === 1 ? 26 : 12;
      shapes.push(path(this.picked, { colour: "#1b243030", size }, false));
    }
    return { traces, shapes };
  }

  tiles([west, east], [south, north]) {
    if (!GROUND.tiles) return [];
    const fitting = Math.round(Math.log2((360 * this.plot.clientWidth) / (east - west) / TILE_PIXELS));
    const z = Math.max(0, Math.min(DEEPEST_TILES, fitting));
    const [count, size, images] = [2 ** z, 360 / 2 ** z, []];
    for (let x = Math.floor((Math.max(west, -540) + 180) / size); x * size - 180 < Math.min(east, 540); x++) {
      for (let y = Math.max(0, Math.floor((180 - north) / size)); y < count && 180 - y * size > south; y++) {
        const source = GROUND.tiles.replace("{z}", z).replace("{x}", ((x % count) + count) % count).replace("{y}", y);
        const place = { xref: "x", yref: "y", x: x * size - 180, y: 180 - y * size, sizex: size, sizey: size };
        images.push({ source, ...place, sizing: "stretch", layer: "below", opacity: 0.6 });
      }
    }
    return images;
  }

  showScale(degreesPerPixel, y) {
    const metresPerPixel = degreesPerPixel * METRES_PER_DEGREE * Math.cos(toLat(y) * RADIANS);
    const power = 10 ** Math.floor(Math.log10(120 * metresPerPixel));
    const metres = power * [5, 2, 1].find((step) => step * power <= 120 * metresPerPixel);
    const scale = this.figure.querySelector(".scale");
    scale.style.width = `${metres / metresPerPixel}px`;
    scale.textContent = metres < 1000 ? `${metres.toLocaleString("en")} m` : `${(metres / 1000).toLocaleString("en")} km`;
  }

  listen() {
    this.plot.on("plotly_click", ({ points: [point] }) => this.pick(point.data.meta, point.customdata));
    this.plot.on("plotly_hover", () => this.plot.classList.add("over"));
    this.plot.on("plotly_unhover", () => this.plot.classList.remove("over"));
    this.plot.on("plotly_relayout", () => this.show([this.plot.layout.xaxis.range, this.plot.layout.yaxis.range]));
    for (const button of this.figure.querySelectorAll("[data-zoom]")) {
      const scaled = ([low, high]) => [-1, 1].map((side) => (low + high + side * button.dataset.zoom * (high - low)) / 2);
      button.addEventListener("click", () => this.show(button.dataset.zoom ? this.window.map(scaled) : this.home));
    }
    this.views?.addEventListener("change", () => this.draw());
    /* The wheel scrolls the page, until the reader has taken hold of the map. */
    let held = false;
    this.figure.addEventListener("pointerdown", () => (held = true), true);
    this.figure.addEventListener("pointerleave", () => (held = false));
    this.figure.addEventListener("wheel", (event) => held || event.ctrlKey || event.stopPropagation(), true);
  }

  show(window) {
    this.window = window;
    this.draw();
  }

  /* Mark a feature, and tell of it. */
  pick(name, feature) {
    const layer = this.layers.find((layer) => layer.name === name);
    this.picked = layer.runs.filter((run) => run.feature === feature);
    this.tell(...layer.notes[feature]);
    this.draw();
  }

  /* Go to the marked feature, but not so close that its surroundings are lost. */
  approach() {
    const points = this.picked.flatMap((run) => run.points);
    const least = Math.max(CLOSEST_DEGREES, (this.home[1][1] - this.home[1][0]) / 20);
    const widened = ([low, high]) => [-1, 1].map((side) => (low + high + side * Math.max(1.3 * (high - low), least)) / 2);
    this.show([0, 1].map((axis) => widened(extent(points.map((point) => point[axis])))));
    this.figure.scrollIntoView({ block: "nearest", behavior: "smooth" });
  }

  /* Notes may hold users' text, so they are set as text and never pass through plotly.js. */
  tell(title, detail) {
    this.figure.querySelector(".note b").textContent = title;
    this.figure.querySelector(".note span").textContent = detail;
  }
}
