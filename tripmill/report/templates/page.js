/* Drawing each figure once it has a size, and answering the page's own controls. */

const maps = new Map();

function mapOf(figure) {
  if (!maps.has(figure)) maps.set(figure, new SceneMap(figure));
  return maps.get(figure);
}

function draw(element) {
  if (element.matches(".chart")) return element.clientWidth && drawChart(element);
  const figure = element.closest(".map");
  if (element.clientWidth) return mapOf(figure).resize();
  maps.get(figure)?.close();
  maps.delete(figure);
}

const sizes = new ResizeObserver((entries) => entries.forEach((entry) => setTimeout(draw, 0, entry.target)));
document.querySelectorAll(".chart, .plot").forEach((figure) => sizes.observe(figure));
matchMedia("print").addEventListener("change", () => document.querySelectorAll(".chart").forEach(draw));

/* A gallery shows one of its articles. The page's address says which, as in `#days-3`, so that Back returns to it. */
for (const gallery of document.querySelectorAll(".gallery")) {
  const rows = gallery.querySelectorAll("[data-choice]");
  const articles = gallery.querySelectorAll("article");
  const chooser = gallery.querySelector(".chooser");
  const show = (chosen) => {
    articles.forEach((article, place) => (article.hidden = place !== chosen));
    rows.forEach((row, place) => row.classList.toggle("chosen", place === chosen));
    if (chooser) chooser.selectedIndex = chosen;
  };
  const followAddress = () => {
    const [name, number] = location.hash.slice(1).split("-");
    const article = name === gallery.id && articles[number - 1];
    if (article || !name) show(article ? number - 1 : 0);
    if (article) article.scrollIntoView({ block: "nearest" });
  };
  const choose = (place) => (location.hash = `${gallery.id}-${place + 1}`);
  chooser?.addEventListener("change", () => choose(chooser.selectedIndex));
  rows.forEach((row, place) => row.addEventListener("click", () => choose(place)));
  addEventListener("hashchange", followAddress);
  followAddress();
}

/* A row or a block of a timeline leads to its feature on the map; a diary's entry has none. */
for (const control of document.querySelectorAll("[data-layer], [data-detail]")) {
  control.addEventListener("click", async (event) => {
    const figure = control.closest(".scene").querySelector(".map");
    if (!figure || event.target.closest("a")) return;
    const map = mapOf(figure);
    await map.opened;
    if (!control.dataset.layer) return map.tell(control.title, control.dataset.detail);
    map.pick(control.dataset.layer, Number(control.dataset.feature));
    map.approach();
  });
}
