// What a reviewer says of each episode. The browser keeps it, and a file carries it to a colleague or to `flyproof pin`.

const UNMARKED = { seen: false, disputed: false, note: "" };

class Review {
  /** `onChange` is called whenever a mark changes, in this tab or another. */
  constructor(onChange) {
    this.onChange = onChange;
    this.prefix = `${DATA.review.kind} ${DATA.review.format} ${DATA.review.run} `; // then the id: no tab overwrites another's
    this.marks = new Map();
    this.unsaved = false;
    this.status = document.getElementById("review-status");
    const picker = document.getElementById("review-file");
    document.getElementById("export").onclick = () => this.export();
    document.getElementById("import").onclick = () => picker.click();
    picker.onchange = async () => {
      if (picker.files.length) await this.import(picker.files[0]);
      picker.value = "";
    };
    addEventListener("storage", ({ key }) => this.recall(key) && onChange());
    addEventListener("beforeunload", (event) => this.unsaved && event.preventDefault());
    try {
      Object.keys(localStorage).forEach((key) => this.recall(key));
    } catch { /* it is said when there is something to lose */ }
  }

  recall(key) {
    if (!key?.startsWith(this.prefix)) return false;
    this.marks.set(key.slice(this.prefix.length), { ...UNMARKED, ...JSON.parse(localStorage.getItem(key)) });
    return true;
  }

  of(id) {
    return this.marks.get(id) ?? UNMARKED;
  }

  /** What the list can be filtered by. */
  labels(id) {
    const { seen, disputed, note } = this.of(id);
    return [seen ? "seen" : "unseen", disputed && "disputed", note.trim() && "noted"].filter(Boolean);
  }

  set(id, changes) {
    this.keep(id, changes);
    this.onChange();
  }

  keep(id, changes) {
    this.marks.set(id, { ...this.of(id), ...changes });
    try {
      localStorage.setItem(this.prefix + id, JSON.stringify(this.of(id)));
    } catch {
      this.unsaved = true;
      this.say("This browser will not keep your review. Export it before you close the page.", true);
    }
  }

  say(text, isFault = false) {
    this.status.textContent = text;
    this.status.classList.toggle("warning", isFault);
  }

  export() {
    const marked = [...this.marks].filter(([, mark]) => mark.seen || mark.disputed || mark.note);
    const episodes = Object.fromEntries(marked.sort(([a], [b]) => (a < b ? -1 : 1)));
    const text = `${JSON.stringify({ ...DATA.review, episodes }, null, 1)}\n`;
    const href = URL.createObjectURL(new Blob([text], { type: "application/json" }));
    html("a", { href, download: "review.json" }).click();
    this.unsaved = false;
    this.say(`Exported the review of ${counted(marked.length, "episode")}.`);
  }

  /** Nothing that either reviewer said is lost, and a faulty file changes nothing. */
  async import(file) {
    const content = file.size > DATA.mostReviewBytes ? null : await file.text().then(JSON.parse).catch(() => null);
    const fault = reviewFault(content);
    if (fault) return this.say(`${file.name} ${fault}`, true);
    const entries = Object.entries(content.episodes);
    this.say(`Imported the review of ${counted(entries.length, "episode")}.`);
    for (const [id, { seen = false, disputed = false, note = "" }] of entries) {
      const own = this.of(id);
      this.keep(id, { seen: seen || own.seen, disputed: disputed || own.disputed, note: joinedNotes(own.note, note) });
    }
    this.onChange();
  }

  /** The controls for one episode. `refresh` shows a change that was made elsewhere. */
  panel(id) {
    const box = (name) => html("input", { type: "checkbox", name, onchange: ({ target }) => this.set(id, { [name]: target.checked }) });
    const [seen, disputed] = [box("seen"), box("disputed")];
    const note = html("textarea", {
      name: "note", rows: 1, placeholder: "Note", "aria-label": "Note", oninput: () => this.set(id, { note: note.value }),
    });
    const element = html("div", { class: "review" },
      html("label", {}, seen, "Seen"), html("label", {}, disputed, "Dispute the verdict"), note);
    const refresh = () => {
      const mark = this.of(id);
      [seen.checked, disputed.checked] = [mark.seen, mark.disputed];
      if (note.value !== mark.note) note.value = mark.note;
      note.rows = Math.min(6, mark.note.split("\n").length);
    };
    refresh();
    return { element, refresh, seen, disputed, note };
  }
}

function reviewFault(content) {
  const isObject = (value) => value !== null && typeof value === "object" && !Array.isArray(value);
  const isMark = (mark) => isObject(mark)
    && Object.entries(UNMARKED).every(([name, blank]) => !(name in mark) || typeof mark[name] === typeof blank);
  if (content?.kind !== DATA.review.kind) return "is not a review that a Flyproof page exported.";
  if (content.format > DATA.review.format) return `has format ${content.format}: make this page again with a newer Flyproof.`;
  if (content.run !== DATA.review.run) return "is the review of another run.";
  const whole = content.format === DATA.review.format && isObject(content.episodes) && Object.values(content.episodes).every(isMark);
  return whole ? null : "is damaged, so nothing was imported.";
}

/** Line by line, so that importing the same file twice, or your own review back, adds nothing. */
function joinedNotes(own, theirs) {
  if (!own.trim()) return theirs;
  const held = new Set(own.split("\n"));
  return [own, ...theirs.split("\n").filter((line) => line.trim() && !held.has(line))].join("\n");
}
