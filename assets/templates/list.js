// The filters and the list. Only the rows in sight are in the document, however long the run.

const ROW_HEIGHT = 50;
const FACETS = [
  "status", "cause", "review", "fault", "subject", "mistake", "finding", "scenario", "family", "factor", "tag",
  "disturbance", "endpoint", "unjudged",
];
const IN_ORDER = new Intl.Collator("en", { numeric: true }).compare;

class EpisodeList {
  /** `change(changes)` sets filters; `linkTo(changes)` makes an address. */
  constructor(change, linkTo, review) {
    Object.assign(this, { linkTo, review, shown: [], current: null, chosen: new Map(), query: "" });
    this.cursor = null; // the id of the one row that Tab stops at
    this.box = document.getElementById("list");
    this.rows = document.getElementById("rows");
    this.search = document.getElementById("search");
    this.clear = document.getElementById("clear");
    this.selects = new Map(FACETS.map((facet) => [facet, this.select(facet, change)]));
    document.getElementById("facets").append(...this.selects.values());
    this.search.oninput = () => change({ q: this.search.value });
    this.clear.onclick = () => change(Object.fromEntries([...FACETS, "q"].map((name) => [name, null])));
    this.box.onscroll = () => this.draw();
    this.box.onkeydown = (event) => this.moveCursor(event);
    new ResizeObserver(() => this.draw()).observe(this.box);
  }

  valuesOf(row, facet) {
    const held = facet === "review" ? this.review.labels(row.id) : (row[facet] ?? []);
    return Array.isArray(held) ? held : [held];
  }

  select(facet, change) {
    const counts = tallied(DATA.rows.flatMap((row) => this.valuesOf(row, facet)));
    const values = facet === "review" ? ["unseen", "seen", "disputed", "noted"] : [...counts.keys()].sort(IN_ORDER);
    const title = facet === "status" ? "Outcome" : facet[0].toUpperCase() + facet.slice(1);
    const select = html("select", { name: facet, "aria-label": facet, onchange: () => change({ [facet]: select.value }) },
      html("option", { value: "" }, title), values.map((value) => html("option", { value })));
    select.narrows = facet === "review" || values.some((value) => counts.get(value) < DATA.rows.length);
    return select;
  }

  /** Follow the address: its filters and its episode. Says whether the filters changed. */
  show(state) {
    const chosen = FACETS.filter((facet) => state.has(facet)).map((facet) => [facet, state.get(facet)]);
    const query = state.get("q") ?? "";
    const filters = JSON.stringify([chosen, query]);
    const changed = filters !== this.filters;
    if (changed) {
      Object.assign(this, { filters, chosen: new Map(chosen), query });
      this.filter();
      this.box.scrollTop = 0;
    }
    this.current = state.get("episode");
    this.cursor = this.current ?? this.cursor;
    this.reveal(this.indexOf(this.current));
    return changed;
  }

  filter() {
    const words = this.query.toLowerCase().split(/\s+/).filter(Boolean);
    const matches = (row) => {
      const text = `${(row.text ??= searchedText(row))} ${this.review.of(row.id).note.toLowerCase()}`;
      return words.every((word) => text.includes(word));
    };
    const found = words.length ? DATA.rows.filter(matches) : DATA.rows;
    const passing = (but) => [...this.chosen].reduce((rows, [facet, value]) =>
      (facet === but ? rows : rows.filter((row) => this.valuesOf(row, facet).includes(value))), found);
    this.shown = passing(null);
    for (const [facet, select] of this.selects) {
      select.value = this.chosen.get(facet) ?? "";
      select.title = select.value;
      select.classList.toggle("set", select.value !== "");
      select.hidden = !select.narrows && select.value === "";
      if (select.hidden) continue;
      // Each count is what choosing that option would list.
      const counts = tallied((this.chosen.has(facet) ? passing(facet) : this.shown).flatMap((row) => this.valuesOf(row, facet)));
      for (const option of [...select.options].slice(1)) option.text = `${option.value} (${counts.get(option.value) ?? 0})`;
    }
    if (this.search.value !== this.query) this.search.value = this.query;
    this.clear.hidden = !this.chosen.size && !this.query;
    const part = this.clear.hidden ? "" : `${this.shown.length.toLocaleString("en")} of `;
    document.getElementById("count").textContent = part + counted(DATA.rows.length, "episode");
    this.rows.style.height = `${this.shown.length * ROW_HEIGHT}px`;
  }

  indexOf(id) {
    return this.shown.findIndex((row) => row.id === id);
  }

  /** The id `step` rows on from the open episode, which may have just left the list. With none open, the first. */
  neighbour(step) {
    const index = this.indexOf(this.current);
    if (index >= 0) return this.shown[index + step]?.id;
    const place = DATA.rows.findIndex((row) => row.id === this.current);
    const listed = new Set(this.shown);
    const onward = step < 0 ? DATA.rows.slice(0, Math.max(place, 0)).reverse() : DATA.rows.slice(step ? place + 1 : 0);
    return (onward.find((row) => listed.has(row)) ?? this.shown[0])?.id;
  }

  moveCursor(event) {
    const page = Math.max(1, Math.floor(this.box.clientHeight / ROW_HEIGHT));
    const step = { ArrowDown: 1, ArrowUp: -1, PageDown: page, PageUp: -page, End: Infinity, Home: -Infinity }[event.key];
    if (!step || event.altKey || !this.shown.length) return;
    event.preventDefault();
    const index = Math.max(0, Math.min(this.indexOf(event.target.dataset.id) + step, this.shown.length - 1));
    this.cursor = this.shown[index].id;
    this.reveal(index);
    this.rows.querySelector("[tabindex='0']").focus({ preventScroll: true });
  }

  reveal(index) {
    const top = index * ROW_HEIGHT;
    if (top >= 0) this.box.scrollTop = Math.min(top, Math.max(this.box.scrollTop, top + ROW_HEIGHT - this.box.clientHeight));
    this.draw();
  }

  /** The row that has the keyboard stays in the document, or Tab would start again from the top of the page. */
  draw() {
    const first = Math.max(0, Math.floor(this.box.scrollTop / ROW_HEIGHT) - 5);
    const inSight = Array.from({ length: Math.ceil(this.box.clientHeight / ROW_HEIGHT) + 10 }, (_, offset) => first + offset);
    const focused = this.rows.contains(document.activeElement) ? document.activeElement : null;
    const [held, stop] = [focused ? this.indexOf(focused.dataset.id) : -1, Math.max(0, this.indexOf(this.cursor))];
    const indices = [...new Set([...inSight, held, stop])].filter((index) => this.shown[index]).sort((a, b) => a - b);
    const rows = indices.map((index) => this.row(index === held ? focused : html("a"), index, index === stop));
    if (held < 0) return this.rows.replaceChildren(...rows);
    for (const row of [...this.rows.children]) if (row !== focused) row.remove();
    focused.before(...rows.slice(0, rows.indexOf(focused)));
    focused.after(...rows.slice(rows.indexOf(focused) + 1));
  }

  row(link, index, isStop) {
    const row = this.shown[index];
    const marks = this.review.labels(row.id).filter((label) => label !== "unseen");
    link.replaceChildren();
    link.removeAttribute("aria-current");
    return filled(link, {
      class: `row ${row.status.replace(" ", "-")} ${marks.join(" ")}`,
      href: this.linkTo({ episode: row.id }),
      style: `top: ${index * ROW_HEIGHT}px; height: ${ROW_HEIGHT}px`,
      tabindex: isStop ? 0 : -1,
      "data-id": row.id,
      "aria-current": row.id === this.current,
    }, [
      html("b", {}, row.id),
      html("em", {}, row.status === "failed" ? row.cause : row.status),
      html("span", {}, marks.map((mark) => html("i", { class: mark }, mark)), wordsOf(row) || row.flights.at(-1).reason),
    ]);
  }
}

function tallied(values) {
  const counts = new Map();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  return counts;
}

function searchedText(row) {
  const said = row.flights.flatMap(({ reason, broken = [], unjudged = [] }) => [reason, ...broken, ...unjudged]);
  return [row.id, wordsOf(row), row.cause, row.mistake, ...(row.fault ?? []), ...said].join(" ").toLowerCase();
}

/** The instruction, and each change of it. */
function wordsOf({ instruction, changes = [] }) {
  return [instruction, ...changes.map((change) => change.instruction)].join(" → ");
}
