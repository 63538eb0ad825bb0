/* A map that pans, zooms and answers a click. */

const TILE_PIXELS = 256;
const DEEPEST_TILES = 19;
const REACH_PIXELS = 12;
const STILL_PIXELS = 6;
const BUTTON_PIXELS = 44;
const CLOSEST_DEGREES = 0.012;

class SceneMap {
  constructor(figure) {
    const { layers, box } = JSON.parse(figure.dataset.scene);
    const middle = (box.west + box.east) / 2;
    this.figure = figure;
    this.plot = figure.querySelector(".plot");
    this.views = figure.querySelector(".views");
    const clear = ((box.east - box.west) * BUTTON_PIXELS) / (this.plot.clientWidth - BUTTON_PIXELS);
    this.home = this.window = [[box.west, box.east + clear], [toY(box.south), toY(box.north)]];
    this.layers = [GROUND.streets, ...layers]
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
    const axis = { zeroline: false, visible: !GROUND.streets && !GROUND.tiles };
    const { traces, shapes } = this.marks(perPixel);
    const layout = {
      width, height, shapes,
      images: this.tiles(x, y),
      xaxis: { ...axis, ...graticule(x, (lon) => lon, "WE"), range: x, side: "top" },
      yaxis: { ...axis, ...graticule(y.map(toLat), toY, "SN"), range: y },
      margin: { l: 0, r: 0, t: 0, b: 0 },
      paper_bgcolor: CLEAR, plot_bgcolor: CLEAR,
      dragmode: "pan", hovermode: false, showlegend: false,
    };
    Plotly.react(this.plot, traces, layout, { ...PLOT_OPTIONS, scrollZoom: true });
    this.showScale(perPixel, (south + north) / 2);
  }

  /* The place in `styles` of a run's style, in the view that is chosen. */
  classOf(layer, run) {
    return (layer.classes[this.views?.selectedIndex] ?? layer.classes[0])?.[run.feature] ?? 0;
  }

  marks(perPixel) {
    const [traces, shapes] = [[], []];
    for (const layer of this.layers) {
      layer.styles.forEach((style, place) => {
        const runs = layer.runs.filter((run) => this.classOf(layer, run) === place);
        if (!runs.length) return;
        if (layer.kind === "lines" || layer.kind === "areas") shapes.push(path(runs, style, layer.kind === "areas"));
        else if (layer.kind === "dots") traces.push(trace(runs, style, false));
        else traces.push(trace(apart(runs, style.size * perPixel), style, true));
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
    const metres = roundBelow(120 * metresPerPixel);
    const scale = this.figure.querySelector(".scale");
    scale.style.width = `${metres / metresPerPixel}px`;
    scale.textContent = metres < 1000 ? `${metres.toLocaleString("en")} m` : `${(metres / 1000).toLocaleString("en")} km`;
  }

  listen() {
    /* A press that ends where it began. plotly.js keeps a finger's `click` to itself. */
    this.plot.addEventListener("pointerdown", (down) => {
      const release = (up) => {
        const found = Math.hypot(up.clientX - down.clientX, up.clientY - down.clientY) < STILL_PIXELS && this.featureAt(down);
        if (found) setTimeout(() => this.pick(...found));
      };
      document.addEventListener("pointerup", release, { once: true });
    });
    this.plot.addEventListener("pointermove", (event) => this.plot.classList.toggle("over", !!this.featureAt(event)));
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

  /* The nearest feature in reach of the pointer, in the topmost layer that has one.
     plotly.js would find only the corners of a line, and those before the stop that it ends in. */
  featureAt({ clientX, clientY }) {
    const { left, top, width } = this.plot.getBoundingClientRect();
    const [[west, east], [, north]] = [this.plot.layout.xaxis.range, this.plot.layout.yaxis.range];
    const perPixel = (east - west) / width;
    const point = [west + (clientX - left) * perPixel, north - (clientY - top) * perPixel];
    for (const layer of this.layers.filter((layer) => layer.notes.length).reverse()) {
      let [found, least] = [null, REACH_PIXELS * perPixel];
      for (const run of layer.runs.filter((run) => this.classOf(layer, run) >= 0)) {
        const distance = distanceTo(point, run.points);
        if (distance < least) [found, least] = [run, distance];
      }
      if (found) return [layer.name, found.feature];
    }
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
    this.figure.scrollIntoView({ block: "nearest" });
  }

  /* Notes may hold users' text, so they are set as text and never pass through plotly.js. */
  tell(title, detail) {
    this.figure.querySelector(".note b").textContent = title;
    this.figure.querySelector(".note span").textContent = detail;
  }
}
