/* The layers of `scenes.py` as the sources and layers of a MapLibre style. */

const GROUND = JSON.parse(document.getElementById("ground").textContent);
const INK = "#1b2430";
const WHITE = "#ffffff";
const FONT = ["sans-serif"];

function integers(base64) {
  return new Int32Array(Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0)).buffer);
}

/* The same meridian, within half a turn of another. So a line runs on across the 180th. */
function nearestTurn(lon, to) {
  return lon - 360 * Math.round((lon - to) / 360);
}

function geometryOf(kind, points) {
  if (points.length === 1) return { type: "Point", coordinates: points[0] };
  if (kind === "areas") return { type: "Polygon", coordinates: [points] };
  return { type: "LineString", coordinates: points };
}

/* A GeoJSON feature for each part of a layer's features. `class0`, `class1` and so on give its style in each view. */
function featuresOf(layer, middleLon) {
  const degrees = integers(layer.shapes.points);
  const numbers = integers(layer.shapes.feature);
  const features = [];
  let next = 0;
  integers(layer.shapes.sizes).forEach((size, part) => {
    let lon = middleLon;
    const points = Array.from({ length: size }, () => {
      lon = nearestTurn(degrees[next++] / GROUND.unitsPerDegree, lon);
      return [lon, degrees[next++] / GROUND.unitsPerDegree];
    });
    const number = numbers[part];
    const properties = { number, name: layer.names[number] ?? "", class0: 0 };
    layer.classes.forEach((classes, view) => (properties[`class${view}`] = classes[number]));
    if (size) features.push({ type: "Feature", properties, geometry: geometryOf(layer.kind, points) });
  });
  return features;
}

/* What draws the features of one style, for each kind of layer. */
const PAINTERS = {
  lines(style) {
    const paint = { "line-color": style.colour, "line-width": style.size, "line-offset": style.offset };
    if (style.dashed) paint["line-dasharray"] = [0.1, 2.5];
    const line = { type: "line", layout: { "line-cap": "round", "line-join": "round" }, paint };
    const arrows = {
      type: "symbol",
      layout: {
        "symbol-placement": "line",
        "symbol-spacing": 90,
        "icon-image": `arrow ${style.colour}`,
        "icon-offset": [0, style.offset],
        "icon-ignore-placement": true,
        "icon-allow-overlap": true,
      },
    };
    return style.arrows ? [line, arrows] : [line];
  },
  areas(style) {
    const colour = style.colour.slice(0, 7);
    if (!style.size) return [{ type: "fill", paint: { "fill-color": colour, "fill-antialias": false } }];
    return [
      { type: "fill", paint: { "fill-color": colour, "fill-opacity": 0.1 } },
      { type: "line", paint: { "line-color": style.colour, "line-width": style.size } },
    ];
  },
  dots(style) {
    const paint = {
      "circle-color": style.colour,
      "circle-radius": style.size / 2,
      "circle-stroke-color": style.colour === WHITE ? INK : WHITE,
      "circle-stroke-width": style.size > 3 ? 1.2 : 0,
    };
    return [{ type: "circle", paint }];
  },
};

/* A layer's names: beside its lines or its dots. Where two would overlap, the earlier feature's is drawn. */
function labelLayer(layer, isGround) {
  const placement =
    layer.kind === "lines"
      ? { "symbol-placement": "line", "symbol-spacing": 320, "text-max-angle": 35, "text-offset": [0, -0.9] }
      : { "text-variable-anchor": ["left", "right", "top", "bottom"], "text-radial-offset": 0.8, "symbol-sort-key": ["get", "number"] };
  return {
    id: `${layer.name} names`,
    type: "symbol",
    source: layer.name,
    layout: { "text-field": ["get", "name"], "text-font": FONT, "text-size": isGround ? 11 : 12, ...placement },
    paint: { "text-color": isGround ? "#66717f" : INK, "text-halo-color": WHITE, "text-halo-width": 1.4 },
  };
}

/* The filter for the features that have a style in a view. */
function hasStyle(layer, place, view) {
  return ["==", ["get", `class${layer.classes[view] ? view : 0}`], place];
}

/* The MapLibre layers that draw one of ours. `metadata.place` is the place of their style in its `styles`. */
function paintLayers(layer, view) {
  return layer.styles.flatMap((style, place) =>
    PAINTERS[layer.kind](style).map((painter, pass) => ({
      ...painter,
      id: `${layer.name} ${place} ${pass}`,
      source: layer.name,
      filter: hasStyle(layer, place, view),
      metadata: { place },
    })),
  );
}

/* The whole style. It names no font, sprite or other address, apart from tiles that the settings ask for. */
function styleOf(ground, layers, view) {
  const collection = (features) => ({ type: "geojson", data: { type: "FeatureCollection", features } });
  const sources = { picked: collection([]) };
  for (const layer of [...ground, ...layers]) sources[layer.name] = collection(layer.features);
  const tiles = [];
  if (GROUND.tiles) {
    sources.tiles = { type: "raster", tiles: [GROUND.tiles], tileSize: 256, maxzoom: 19 };
    tiles.push({ id: "tiles", type: "raster", source: "tiles", paint: { "raster-opacity": 0.6 } });
  }
  const halo = "#1b243038";
  const isPoint = ["==", ["geometry-type"], "Point"];
  const named = (some, isGround) => some.filter((layer) => layer.names.length).map((layer) => labelLayer(layer, isGround));
  return {
    version: 8,
    sources,
    layers: [
      { id: "paper", type: "background", paint: { "background-color": GROUND.colour } },
      ...tiles,
      ...ground.flatMap((layer) => paintLayers(layer, 0)),
      { id: "picked line", type: "line", source: "picked", layout: { "line-cap": "round", "line-join": "round" }, paint: { "line-color": halo, "line-width": 13 } },
      { id: "picked dot", type: "circle", source: "picked", filter: isPoint, paint: { "circle-color": halo, "circle-radius": 13 } },
      ...named(ground, true),
      ...layers.flatMap((layer) => paintLayers(layer, view)),
      ...named(layers, false),
    ],
  };
}

/* An arrowhead that points right, at twice the screen's resolution. MapLibre turns it along a line. */
function arrowImage(colour) {
  const size = 28;
  const pen = Object.assign(document.createElement("canvas"), { width: size, height: size }).getContext("2d");
  const head = new Path2D("M4 4L25 14L4 24L9 14Z");
  Object.assign(pen, { fillStyle: colour.slice(0, 7), strokeStyle: WHITE, lineWidth: 3, lineJoin: "round" });
  pen.stroke(head);
  pen.fill(head);
  return pen.getImageData(0, 0, size, size);
}
