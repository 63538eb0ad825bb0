/* A map's marks on plain x and y axes, in Web Mercator: true in shape at any latitude, and in need of no WebGL.
   x is degrees east, carried on past 180 where a scene crosses that meridian; y is in the same unit. */

const GROUND = JSON.parse(document.getElementById("ground").textContent);
const RADIANS = Math.PI / 180;
const METRES_PER_DEGREE = 111195;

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
  }).filter((run) => run.points.length);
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

/* Dots, which may bear their features' numbers. */
function trace(runs, style, isLabel) {
  const outline = { color: style.colour === "#ffffff" ? "#1b2430" : "#fff", width: 1.2 };
  return {
    x: runs.map((run) => run.points[0][0]),
    y: runs.map((run) => run.points[0][1]),
    mode: isLabel ? "markers+text" : "markers",
    marker: { color: style.colour, size: style.size, line: outline },
    text: runs.map((run) => run.feature + 1),
    textfont: { color: "#fff", size: 11, weight: 700, family: "sans-serif" },
  };
}

/* The dots that no earlier one would overlap. */
function apart(runs, least) {
  const isClear = (run, kept) => kept.every((other) => distanceTo(run.points[0], other.points) >= least);
  return runs.reduce((kept, run) => (isClear(run, kept) ? [...kept, run] : kept), []);
}

/* The largest of 1, 2, 5, 10, 20... that is no more than a limit. */
function roundBelow(limit) {
  const power = 10 ** Math.floor(Math.log10(limit));
  return power * ([5, 2].find((step) => step * power <= limit) ?? 1);
}

/* Lines at round degrees, for a map that has nothing else under it. */
function graticule([low, high], toPlane, [below, above]) {
  const step = roundBelow((high - low) / 2.5);
  const degrees = Array.from({ length: (high - low) / step + 1 }, (_, place) => (Math.ceil(low / step) + place) * step);
  const label = (value) => `${+Math.abs(value).toFixed(5)}°${value < 0 ? below : above}`;
  return {
    tickvals: degrees.map(toPlane),
    ticktext: degrees.map((value) => label(nearest(value, 0))),
    ticklabelposition: "inside",
    tickfont: { size: 10, color: "#98a1ad", family: "sans-serif" },
    gridcolor: "#eceef1",
  };
}

/* How near a run comes to a point. */
function distanceTo([x, y], points) {
  return points.reduce((least, [x1, y1], place) => {
    const [x0, y0] = points[place - 1] ?? [x1, y1];
    const [dx, dy] = [x1 - x0, y1 - y0];
    const along = Math.max(0, Math.min(1, ((x - x0) * dx + (y - y0) * dy) / (dx * dx + dy * dy) || 0));
    return Math.min(least, Math.hypot(x0 + along * dx - x, y0 + along * dy - y));
  }, Infinity);
}
