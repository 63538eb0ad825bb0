/* Drawing each figure once it has a size, and answering the page's own controls. */

const maps = new Map();

function draw(element) {
  if (!element.clientWidth) return;
  if (element.matches(".chart")) return drawChart(element);
  const figure = element.closest(".map");
  if (maps.has(figure)) maps.get(figure).draw();
  else maps.set(figure, new SceneMap(figure));
}

const figures = document.querySelectorAll(".chart, .plot");
const sizes = new ResizeObserver((entries) => entries.forEach((entry) => setTimeout(draw, 0, entry.target)));
figures.forEach((figure) => sizes.observe(figure));
matchMedia("print").addEventListener("change", () => figures.forEach(draw));

/* A gallery shows one of its articles, chosen from a list or a table. */
for (const gallery of document.querySelectorAll(".gallery")) {
  const rows = gallery.querySelectorAll("[data-choice]");
  const articles = gallery.querySelectorAll("article");
  const choose = (chosen) => {
    articles.forEach((article, place) => (article.hidden = place !== chosen));
    rows.forEach((row, place) => row.classList.toggle("chosen", place === chosen));
    if (rows.length) articles[chosen].scrollIntoView({ block: "nearest" });
  };
  gallery.querySelector(".chooser")?.addEventListener("change", (event) => choose(event.target.selectedIndex));
  rows.forEach((row, place) => row.addEventListener("click", () => choose(place)));
}

/* A row or a block of a timeline leads to its feature on the map; a diary's entry has none. */
for (const control of document.querySelectorAll("[data-layer], [data-detail]")) {
  control.addEventListener("click", () => {
    const map = maps.get(control.closest(".scene").querySelector(".map"));
    if (!control.dataset.layer) return map.tell(control.title, control.dataset.detail);
    map.pick(control.dataset.layer, Number(control.dataset.feature));
    map.approach();
  });
}
