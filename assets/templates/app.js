// The address is the page's whole state but for the review: #episode=orbit-0007&t=4.2&status=failed&q=drum

const rowsById = new Map(DATA.rows.map((row) => [row.id, row]));
const main = document.querySelector("main");
const stacked = matchMedia("(max-width: 860px)"); // as in the style sheets: the list is above, and the whole page scrolls
const review = new Review(() => {
  list.filter();
  list.draw();
  view?.review.refresh();
});
const list = new EpisodeList(change, linkTo, review);
let view = null;
let wanted = null; // the id of the episode that is open or loading

function state() {
  return new URLSearchParams(location.hash.slice(1));
}

function linkTo(changes) {
  const next = state();
  next.delete("t");
  for (const [name, value] of Object.entries(changes)) {
    if (value) next.set(name, value);
    else next.delete(name);
  }
  return `#${next}`;
}

/** Opening or closing an episode leaves a trail for the back button, as a link does. Typing and filtering leave none. */
function change(changes) {
  const moves = "episode" in changes && changes.episode !== state().get("episode");
  history[moves ? "pushState" : "replaceState"](null, "", linkTo(changes));
  follow();
}

/** `byLink`: the address was changed from outside the list's own filters. */
async function follow(byLink = false) {
  const now = state();
  const id = now.get("episode");
  const time = Number.isFinite(parseFloat(now.get("t"))) ? parseFloat(now.get("t")) : null;
  const filtered = list.show(now);
  if (id === wanted) {
    if (time !== null) view?.seek(time);
    if (byLink && filtered && stacked.matches) document.querySelector("aside").scrollIntoView();
    return;
  }
  wanted = id;
  const row = rowsById.get(id);
  const flights = row && (await loadFlights(row));
  if (wanted !== id) return; // another was chosen meanwhile
  view?.clock.close();
  view = row ? new EpisodeView(row, flights, time, { linkTo, stepThrough, review: review.panel(id) }) : null;
  document.getElementById("episode").replaceWith(view?.element
    ?? html("div", { id: "episode", hidden: !id }, html("p", { class: "notice" }, `There is no episode “${id}” on this page.`)));
  document.getElementById("overview").hidden = Boolean(id);
  if (document.activeElement !== list.search) main.focus({ preventScroll: true });
  main.scrollTop = 0;
  if (stacked.matches) main.scrollIntoView();
}

function stepThrough(step) {
  const episode = list.neighbour(step);
  if (episode) change({ episode });
}

const KEYS = {
  j: () => stepThrough(1),
  k: () => stepThrough(-1),
  "/": () => list.search.select(),
  Escape: () => change({ episode: null }),
};
const EPISODE_KEYS = {
  " ": () => view.clock.toggle(),
  ArrowRight: (event) => view.step(event.shiftKey ? DATA.frame.rate : 1),
  ArrowLeft: (event) => view.step(event.shiftKey ? -DATA.frame.rate : -1),
  f: () => view.toFailure(),
  s: () => view.review.seen.click(),
  d: () => view.review.disputed.click(),
  n: () => view.review.note.focus(),
};
const SCROLLS = { PageDown: 0.9, PageUp: -0.9, ArrowDown: 0.06, ArrowUp: -0.06, End: 1000, Home: -1000 }; // screens

addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing || event.defaultPrevented) return;
  const keys = view ? { ...KEYS, ...EPISODE_KEYS } : KEYS;
  if (target === list.search || target.matches("textarea")) {
    if (key !== "Escape" && (key !== "Enter" || target !== list.search)) return;
    main.focus({ preventScroll: true });
    if (key === "Enter") stepThrough(0);
  } else if (Object.hasOwn(SCROLLS, key)) {
    if (stacked.matches || main.contains(target) || target.matches("select")) return; // the browser sees to those
    main.scrollBy(0, SCROLLS[key] * main.clientHeight);
  } else {
    if (!Object.hasOwn(keys, key) || (key === " " && target.matches("button, select, input"))) return;
    keys[key](event);
  }
  event.preventDefault();
});
// A control used with the mouse gives the keyboard back, so that space plays and does not press it again.
const giveBack = () => main.focus({ preventScroll: true });
addEventListener("click", (event) => event.detail && event.target.closest("button, [type=checkbox]") && giveBack());
addEventListener("change", (event) => event.target.matches("select:hover") && giveBack());
addEventListener("hashchange", () => follow(true));
follow();
