/* A map that answers a click. MapLibre, which plotly.js holds, draws it, pans it and zooms it. */

const REACH_PIXELS = [3, 7, 13];
const MARGIN_PIXELS = { top: 12, bottom: 12, left: 12, right: 50 };
const CLOSEST_ZOOM = 16;
const SCALE_PIXELS = 120;

/* The one use of plotly.js's private parts: it has no public way to its MapLibre map. */
async function openMapLibre(plot) {
  const layout = { map: { style: { version: 8, sources: {}, layers: [] } }, margin: { l: 0, r: 0, t: 0, b: 0 }, hovermode: false };
  await Plotly.newPlot(plot, [{ type: "scattermap", lon: [], lat: [] }], layout, { ...PLOT_OPTIONS, scrollZoom: true });
  return plot._fullLayout.map._subplot.map;
}

/* The largest of 1, 2, 5, 10, 20... that is no more than a limit. */
function roundBelow(limit) {
  const power = 10 ** Math.floor(Math.log10(limit));
  return power * ([5, 2].find((step) => step * power <= limit) ?? 1);
}

function boundsOf(features) {
  const values = features.flatMap((feature) => feature.geometry.coordinates.flat(2));
  const lons = values.filter((_, place) => place % 2 === 0);
  const lats = values.filter((_, place) => place % 2 === 1);
  return [Math.min(...lons), Math.min(...lats), Math.max(...lons), Math.max(...lats)];
}

class SceneMap {
  constructor(figure) {
    const { layers, box } = JSON.parse(figure.dataset.scene);
    const withFeatures = (layer) => ({ ...layer, features: featuresOf(layer, (box.west + box.east) / 2) });
    this.figure = figure;
    this.plot = figure.querySelector(".plot");
    this.views = figure.querySelector(".views");
    this.ground = GROUND.layers.map(withFeatures);
    this.layers = layers.map(withFeatures);
    this.home = [box.west, Math.max(box.south, -85), box.east, Math.min(box.north, 85)];
    this.listening = new AbortController();
    this.opened = this.open();
  }

  get view() {
    return this.views?.selectedIndex ?? 0;
  }

  async open() {
    if (!document.createElement("canvas").getContext("webgl2")) {
      return this.tell("This browser cannot draw the map.", "Maps need WebGL; switch it on, or use another browser.");
    }
    this.map = await openMapLibre(this.plot);
    const arrowColours = this.layers.flatMap((layer) => layer.styles.filter((style) => style.arrows).map((style) => style.colour));
    for (const colour of new Set(arrowColours)) this.map.addImage(`arrow ${colour}`, arrowImage(colour), { pixelRatio: 2 });
    this.listen();
    this.goHome();
    this.map.setStyle(styleOf(this.ground, this.layers, this.view));
  }

  /* A browser allows only a few maps at once, so one that is hidden is closed. */
  async close() {
    await this.opened;
    this.listening.abort();
    this.figure.classList.remove("drawn");
    Plotly.purge(this.plot);
  }

  async resize() {
    await this.opened;
    this.map?.resize();
  }

  goHome() {
    this.map.fitBounds(this.home, { padding: MARGIN_PIXELS, animate: false });
  }

  listen() {
    const { map, figure } = this;
    const on = (element, event, act) => element?.addEventListener(event, act, { signal: this.listening.signal });
    map.dragRotate.disable();
    map.touchZoomRotate.disableRotation();
    map.on("move", () => this.showScale());
    map.on("movestart", () => figure.classList.remove("drawn"));
    map.on("idle", () => this.keepPicture());
    map.on("mousemove", ({ point }) => this.plot.classList.toggle("over", Boolean(this.featureAt(point))));
    map.on("click", ({ point, lngLat }) => {
      const found = this.featureAt(point);
      if (found) this.pick(...found, lngLat);
    });
    on(figure.querySelector("[data-zoom=in]"), "click", () => map.zoomIn());
    on(figure.querySelector("[data-zoom=out]"), "click", () => map.zoomOut());
    on(figure.querySelector("[data-zoom=home]"), "click", () => this.goHome());
    on(this.views, "change", () => this.showView());

    /* The wheel scrolls the page, until the reader has taken hold of the map. */
    map.scrollZoom.disable();
    on(figure, "pointerdown", () => map.scrollZoom.enable());
    on(figure, "pointerleave", () => map.scrollZoom.disable());
  }

  showView() {
    for (const layer of this.layers) {
      for (const { id, filter } of paintLayers(layer, this.view)) this.map.setFilter(id, filter);
    }
  }

  /* The scale bar's width is a share of the map's, so that it stays true on paper. */
  showScale() {
    const { clientWidth: width, clientHeight: height } = this.map.getCanvas();
    const at = (x) => this.map.unproject([x, height / 2]);
    const metresPerPixel = at(width / 2).distanceTo(at(width / 2 + 1));
    const metres = roundBelow(SCALE_PIXELS * metresPerPixel);
    const scale = this.figure.querySelector(".scale");
    scale.style.width = `${(100 * metres) / metresPerPixel / width}%`;
    scale.textContent = metres < 1000 ? `${metres.toLocaleString("en")} m` : `${(metres / 1000).toLocaleString("en")} km`;
  }

  /* A browser does not print what WebGL draws, so a copy of the finished map is kept for paper. */
  keepPicture() {
    const { width, height } = this.map.getCanvas();
    const picture = Object.assign(this.figure.querySelector(".picture"), { width, height });
    picture.getContext("2d").drawImage(this.map.getCanvas(), 0, 0);
    this.figure.style.setProperty("--shape", width / height);
    this.figure.classList.add("drawn");
  }

  /* The layer and number of the feature under the pointer. Dots come before lines, since a line ends in a stop. */
  featureAt({ x, y }) {
    const answering = this.layers.filter((layer) => layer.notes.length);
    for (const kind of ["dots", "lines"]) {
      const drawn = answering.filter((layer) => layer.kind === kind).flatMap((layer) => paintLayers(layer, this.view));
      const layers = drawn.map((layer) => layer.id);
      for (const reach of layers.length ? REACH_PIXELS : []) {
        const [found] = this.map.queryRenderedFeatures([[x - reach, y - reach], [x + reach, y + reach]], { layers });
        if (found) return [found.source, found.properties.number];
      }
    }
  }

  /* The reader has chosen a feature, perhaps at a place on it. The page hears of it through the event `picked`. */
  pick(name, number, place) {
    this.mark(name, number);
    this.figure.dispatchEvent(new CustomEvent("picked", { bubbles: true, detail: { name, number, place } }));
  }

  /* Mark a feature, and tell of it. */
  mark(name, number) {
    const layer = this.layers.find((layer) => layer.name === name);
    this.picked = layer.features.filter((feature) => feature.properties.number === number);
    this.map?.getSource("picked")?.setData({ type: "FeatureCollection", features: this.picked });
    this.tell(...layer.notes[number]);
  }

  /* Go to the marked feature, but not so close that its surroundings are lost. */
  approach() {
    if (!this.map || !this.picked.length) return;
    const homeZoom = this.map.cameraForBounds(this.home).zoom;
    this.map.fitBounds(boundsOf(this.picked), { padding: 60, maxZoom: Math.min(CLOSEST_ZOOM, homeZoom + 4), animate: false });
    this.figure.scrollIntoView({ block: "nearest" });
  }

  /* Notes may hold users' text, so they are set as text. */
  tell(title, detail) {
    this.figure.querySelector(".note b").textContent = title;
    this.figure.querySelector(".note span").textContent = detail;
  }
}
