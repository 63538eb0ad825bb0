/* The review pages' own controls. Every edit is a plain form; this only makes them quicker to reach. */

const RELOAD_MS = 4000;

document.getElementById("reviewer")?.addEventListener("change", (event) => {
  document.cookie = `reviewer=${encodeURIComponent(event.target.value)}; path=/tripmill; max-age=31536000; samesite=strict`;
});
document.querySelector("[data-back]")?.addEventListener("click", () => history.back());
if (document.querySelector("[data-reload]")) setTimeout(() => location.reload(), RELOAD_MS);
for (const menu of document.querySelectorAll("[role=search] select")) {
  menu.addEventListener("change", () => menu.form.submit());
}

/* A key presses the button that names it. A key that is held down gives no verdict on the next case. */
addEventListener("keydown", (event) => {
  const isTyping = event.target.closest("input, select, textarea");
  const isPanning = event.key.startsWith("Arrow") && event.target.closest(".map");
  if (isTyping || isPanning || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  const buttons = [...document.querySelectorAll("[data-key]")];
  buttons.find((button) => button.dataset.key.toLowerCase() === event.key.toLowerCase())?.click();
});

/* On a day's page, what is picked on the map opens in the list, and what is opened in the list is marked on the map. */
const workbench = document.querySelector(".workbench");
if (workbench) {
  const track = JSON.parse(workbench.dataset.track);
  const figure = workbench.querySelector(".map");

  /* The clock at the fix of an episode that lies nearest to a place. */
  const clockAt = (episode, { lng, lat }) => {
    const [start, end] = episode.dataset.span.split(" ").map(Number);
    const away = (fix) => Math.hypot((nearestTurn(fix.lon, lng) - lng) * Math.cos((lat * Math.PI) / 180), fix.lat - lat);
    const own = track.filter((fix) => fix.time_s > start && fix.time_s < end);
    return own.sort((one, other) => away(one) - away(other))[0]?.clock;
  };

  workbench.addEventListener("picked", ({ detail: { name, number, place } }) => {
    const episode = workbench.querySelector(`[data-episode="${name} ${number}"]`);
    episode.open = true;
    episode.scrollIntoView({ block: "nearest" });
    const clock = place && clockAt(episode, place);
    if (clock) episode.querySelectorAll("[type=time][name=from]").forEach((field) => (field.value = clock));
  });

  for (const episode of workbench.querySelectorAll("[data-episode]")) {
    episode.addEventListener("toggle", async () => {
      if (!(episode.open && figure)) return;
      const [name, number] = episode.dataset.episode.split(" ");
      await mapOf(figure).opened;
      mapOf(figure).mark(name, Number(number));
    });
  }
}
