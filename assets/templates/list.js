// The filters and the list. Only the rows in sight are in the document, however long the run.

const ROW_HEIGHT = 50;
const FACETS = ["status", "cause", "subject", "scenario", "family", "factor", "tag", "disturbance", "endpoint"];
const PLURALS = { status: "outcomes", family: "families" };

class EpisodeList {
  /** `change(changes)` sets filters; `linkTo(changes)` makes an address. */
  constructor(change, linkTo) {
    this.linkTo = linkTo;
    this.shown = [];
    this.current = null;
    this.box = document.getElementById("list");
    this.rows = document.getElementById("rows");
    this.search = document.getElementById("search");
    this.clear = document.getElementById("clear");
    this.selects = new Map(FACETS.map((facet) => [facet, this.select(facet, change)]));
    document.getElementById("facets").append(...this.selects.values());
    this.search.oninput = () => change({ q: this.search.value });
    this.clear.onclick = () => change(Object.fromEntries([...FACETS, "q"].map((name) => [name, null])));
    this.box.onscroll = () => this.draw();
    new ResizeObserver(() => this.draw()).observe(this.box);
  }

  select(facet, change) {
    const counts = new Map();
    for (const row of DATA.rows) {
      for (const value of [row[facet] ?? []].flat()) counts.set(value, (counts.get(value) ?? 0) + 1);
    }
    const values = [...counts.keys()].sort(new Intl.Collator("en", { numeric: true }).compare);
    const select = html("select", { name: facet, "aria-label": facet, onchange: () => change({ [facet]: select.value }) },
      html("option", { value: "" }, `All ${PLURALS[facet] ?? `${facet}s`}`),
      values.map((value) => html("option", { value }, `${value} (${counts.get(value)})`)));
    select.narrows = values.some((value) => counts.get(value) < DATA.rows.length);
    return select;
  }

  /** Follow the address: its filters and its episode. */
  show(state) {
    const chosen = FACETS.filter((facet) => state.has(facet)).map((facet) => [facet, state.get(facet)]);
    const query = state.get("q") ?? "";
    const filters = JSON.stringify([chosen, query]);
    if (filters !== this.filters) {
      this.filters = filters;
      this.filter(chosen, query);
    }
    this.current = state.get("episode");
    const top = this.index() * ROW_HEIGHT;
    if (top >= 0) this.box.scrollTop = Math.min(top, Math.max(this.box.scrollTop, top + ROW_HEIGHT - this.box.clientHeight));
    this.draw();
  }

  filter(chosen, query) {
    const words = query.toLowerCase().split(/\s+/).filter(Boolean);
    const has = (held, value) => (Array.isArray(held) ? held.includes(value) : held === value);
    const text = (row) => (row.text ??= [row.id, wordsOf(row), row.cause, ...row.flights.map((flight) => flight.reason)]
      .join(" ").toLowerCase());
    this.shown = DATA.rows.filter((row) =>
      chosen.every(([facet, value]) => has(row[facet], value)) && words.every((word) => text(row).includes(word)));
    for (const [facet, select] of this.selects) {
      select.value = new Map(chosen).get(facet) ?? "";
      select.classList.toggle("set", select.value !== "");
      select.hidden = !select.narrows && select.value === "";
    }
    if (this.search.value !== query) this.search.value = query;
    this.clear.hidden = !chosen.length && !query;
    const [count, total] = [this.shown.length, DATA.rows.length].map((number) => number.toLocaleString("en"));
    document.getElementById("count").textContent = `${this.clear.hidden ? "" : `${count} of `}${total} episode${total === "1" ? "" : "s"}`;
    this.rows.style.height = `${this.shown.length * ROW_HEIGHT}px`;
    this.box.scrollTop = 0;
  }

  index() {
    return this.shown.findIndex((row) => row.id === this.current);
  }

  /** The id `step` rows on from the open episode, or the first if none in the list is open. */
  neighbour(step) {
    const index = this.index();
    return this.shown[index < 0 ? 0 : index + step]?.id;
  }

  draw() {
    const first = Math.max(0, Math.floor(this.box.scrollTop / ROW_HEIGHT) - 5);
    const inSight = this.shown.slice(first, first + Math.ceil(this.box.clientHeight / ROW_HEIGHT) + 10);
    this.rows.replaceChildren(...inSight.map((row, offset) =>
      html("a", {
        class: `row ${row.status.replace(" ", "-")}`,
        href: this.linkTo({ episode: row.id }),
        style: `top: ${(first + offset) * ROW_HEIGHT}px; height: ${ROW_HEIGHT}px`,
        "aria-current": row.id === this.current,
      },
      html("b", {}, row.id),
      html("em", {}, row.status === "failed" ? row.cause : row.status),
      html("span", {}, wordsOf(row) || row.flights.at(-1).reason))));
  }
}

/** The instruction, and each change of it. */
function wordsOf({ instruction, changes = [] }) {
  return [instruction, ...changes.map((change) => change.instruction)].join(" → ");
}
