// One episode: a flight for each run on the page, all on one clock.

const LEAD_IN = 2; // s before the failure at which an episode opens
const LEGEND = [
  ["path", "flown"], ["reference", "reference"], ["proposal", "proposed"],
  ["target", "task"], ["lookalike", "look-alike"], ["failure", "failure"],
];
const PAIRED_LEGEND = [["other", "the other flight"], ["parting", "where they part"]];

/** The row's flights, each with its `detail`, or null where there is none to load. */
function loadFlights(row) {
  return Promise.all(row.flights.map(async (flight, index) => {
    const { label, episodes } = DATA.sides[index];
    const folder = `${episodes}/${encodeURIComponent(row.id)}/`;
    const tone = index < row.flights.length - 1 ? "second" : "";
    return { failedAt: null, ...flight, label, folder, tone, detail: flight.recorded ? await loadDetail(folder) : null };
  }));
}

function loadDetail(folder) {
  return new Promise((resolve) => {
    const script = html("script", { src: folder + DATA.files.detail });
    script.onload = script.onerror = () => {
      script.remove();
      resolve(script.detail ?? null);
    };
    document.head.append(script);
  });
}

class EpisodeView {
  /** Opens at `time`, or with null shortly before the failure. `linkTo(changes)` makes an address. */
  constructor(row, flights, time, { linkTo, stepThrough, review }) {
    this.row = row;
    this.review = review;
    this.paired = flights.length > 1;
    this.followers = []; // called with the time whenever it changes
    this.videos = [];
    const flown = flights.filter((flight) => flight.detail);
    const duration = Math.max(0, ...flown.map(({ detail }) => detail.time.at(-1)));
    this.failedAt = flights.findLast((flight) => flight.failedAt !== null)?.failedAt ?? null;
    this.mapView = flown.length > 0 && new MapView(flown.map(({ detail }) => detail));
    const stages = flights.map((flight) => this.stage(flight));
    this.clock = new Clock(duration, this.videos, () => this.followers.forEach((follow) => follow(this.clock.time)));
    this.element = html("div", { id: "episode", class: this.paired && "paired" },
      this.heading(linkTo, stepThrough),
      review.element,
      html("div", { class: "flights" }, stages),
      flown.length > 0 && this.controls(flown, linkTo),
      flights.map((flight) => exchangesCard(flight, { paired: this.paired, followers: this.followers, seek: (time) => this.seek(time) })),
      html("div", { class: "flights" }, flights.map((flight) => this.facts(flight))));
    this.clock.seek(time ?? (this.failedAt ?? 0) - LEAD_IN);
  }

  seek(time) {
    this.clock.pause();
    this.clock.seek(time);
  }

  step(frames) {
    this.seek((Math.round(this.clock.time * DATA.frame.rate) + frames) / DATA.frame.rate);
  }

  toFailure() {
    if (this.failedAt !== null) this.seek(this.failedAt);
  }

  heading(linkTo, stepThrough) {
    const { id, instruction, family, tag = [], factor = [], disturbance, opposite, mistake, changes = [] } = this.row;
    const heldOut = factor.filter((label) => label.endsWith("held out"));
    const chips = [mistake, family, ...tag, ...heldOut, disturbance !== "none" && disturbance].filter(Boolean);
    const said = [{ time: 0, instruction: instruction || id }, ...changes];
    const lines = said.map((words, index) => html("h2", {},
      index > 0 && html("button", { class: "chip", onclick: () => this.seek(words.time) }, `${figure(words.time)} s`),
      words.instruction));
    this.followers.push((now) => {
      const inForce = said.findLastIndex(({ time }) => time <= now + 1e-6);
      lines.forEach((line, index) => line.classList.toggle("idle", index !== inForce));
    });
    return html("div", { class: "heading" },
      html("a", { class: "muted", href: linkTo({ episode: null }) }, "Overview"),
      html("span", { class: "muted" }, `/ ${id}`),
      chips.map((text) => html("span", { class: "chip" }, text)),
      opposite && html("a", { class: "chip", href: linkTo({ episode: opposite }) }, "Opposite instruction →"),
      html("nav", {}, [["Previous", -1], ["Next", 1]].map(([text, step]) =>
        html("button", { class: "plain", onclick: () => stepThrough(step) }, text))),
      lines);
  }

  stage(flight) {
    const { outcome, reason, detail, label, unjudged = [] } = flight;
    const stage = html("section", { class: "flight" },
      html("div", { class: "outcome" },
        html("p", { class: "verdict" },
          this.paired && html("b", {}, label),
          html("span", { class: `badge ${outcome}` }, outcome),
          html("span", {}, outcome === "passed" ? "Every condition held" : reason)),
        unjudged.map((note) => html("p", { class: "notice unjudged" }, html("b", {}, "Not judged. "), note))));
    if (!detail) {
      stage.append(html("p", { class: "notice info" }, whyAbsent(flight)));
      return stage;
    }
    const map = new FlightMap(detail, flight.failedAt, this.mapView);
    this.followers.push((time) => map.show(time));
    const noVideo = (why, command) => html("div", { class: "no-video" },
      html("p", {}, why, command && " In the run's folder, this renders it:"), command && commandLine(command));
    const replay = `flyproof replay . ${shellWord(this.row.id)}`;
    if (flight.video) {
      const screen = videoScreen(flight.folder + DATA.files.video, () => this.clock.toggle(),
        (why, isFile) => screen.element.replaceWith(noVideo(why, isFile && `${replay} --force`)));
      this.videos.push(screen.video);
      stage.append(screen.element);
    } else {
      stage.append(noVideo("No video was made of this flight.", replay));
    }
    stage.append(map.element);
    return stage;
  }

  controls(flights, linkTo) {
    const { clock } = this;
    const timeline = new Timeline(flights, this.row.changes ?? [], clock.duration, (time) => this.seek(time));
    const play = html("button", { class: "play", onclick: () => clock.toggle() });
    const readout = html("output", { class: "time", "aria-live": "off" });
    const copied = html("span", { class: "muted", role: "status" });
    const link = html("a", {
      onclick: async () => (copied.textContent = (await copyText(link.href)) ? "Copied" : "It is in the address bar"),
    }, "Link to this moment");
    const { parting } = this.mapView;
    const legend = [...LEGEND, ...PAIRED_LEGEND.slice(0, flights.length > 1 ? (parting ? 2 : 1) : 0)];
    const speed = html("select", { "aria-label": "Speed", onchange: () => clock.setSpeed(Number(speed.value)) },
      [0.25, 0.5, 1, 2, 4].map((value) => html("option", { value, selected: value === clock.speed }, `${value}×`)));
    const plans = flights.map(() => html("p", { class: "plan-now" }));
    this.followers.push((time) => {
      timeline.show(time);
      const action = clock.playing ? "Pause" : "Play";
      if (play.textContent !== action) play.textContent = action; // a new text node under a pressed mouse loses the click
      readout.value = `${time.toFixed(1)} / ${clock.duration.toFixed(1)} s`;
      const address = linkTo({ episode: this.row.id, t: time.toFixed(1) });
      if (address !== link.getAttribute("href")) copied.textContent = "";
      link.href = address;
      flights.forEach(({ detail, label }, index) => {
        const text = describePlan(plansBy(detail.plans, time).at(-1));
        plans[index].textContent = plans[index].title = this.paired ? `${label}. ${text}` : text;
      });
    });
    return html("section", { class: "card" },
      html("div", { class: "transport" },
        play, speed,
        this.failedAt !== null && html("button", { onclick: () => this.toFailure() }, "To the failure"),
        parting && html("button", { onclick: () => this.seek(parting.time) }, "To where they part"),
        readout, link, copied,
        html("p", { class: "legend" },
          legend.map(([kind, text]) => html("span", { class: kind, style: `--tone: var(--${kind})` }, text)))),
      plans,
      timeline.element,
      html("p", {},
        "A curve is the margin to a condition, which is not met while the curve is in the red. ",
        flights.length > 1 && "The baseline's is grey and dashed. ",
        "Upright lines mark a stage completed (green) and the failure (red). ",
        this.row.changes && "A grey one marks a new instruction. ",
        "A plan's bar runs from picture to answer, and is red if it was not flown; grey is time spent waiting."));
  }

  facts({ detail, command, folder, video, label, endpoint }) {
    const title = (text) => html("h2", {}, this.paired ? `${label}: ${text.toLowerCase()}` : text);
    const figures = Object.entries({ endpoint_success: endpoint, ...detail?.figures }).filter(([, value]) => value !== null);
    return html("section", { class: detail || command ? "card facts" : "" },
      command && [title("Fly it again"), commandLine(command)],
      detail && [
        title("Conditions"),
        this.conditions(detail),
        html("p", { class: "muted" },
          `The flight ended at ${figure(detail.time.at(-1))} s because ${DATA.endings[detail.ending] ?? detail.ending}`,
          detail.ending_detail ? `: ${detail.ending_detail}` : "."),
        html("dl", {}, figures.flatMap(([name, value]) =>
          [html("dt", {}, name.replaceAll("_", " ")), html("dd", {}, figure(value), DATA.units[name] && ` ${DATA.units[name]}`)])),
      ],
      detail && html("p", {},
        [DATA.files.trajectory, video && DATA.files.video].filter(Boolean)
          .map((name) => html("a", { class: "chip", href: folder + name }, name))));
  }

  conditions(detail) {
    const rows = detail.conditions.toSorted((a, b) => a.passed - b.passed).map((condition) => {
      const { passed, reason, margin, unit, time } = condition;
      return html("tr", { class: passed ? "passed" : "failed" },
        html("td", {}, html("span", { class: "mark" }, passed ? "✓" : "✗"), conditionName(detail, condition)),
        html("td", { class: "reason" }, reason),
        html("td", { class: "number" }, unit && margin !== null && withUnit(margin, unit, true)),
        html("td", { class: "number" },
          time !== null && html("button", { class: "plain", onclick: () => this.seek(time) }, `${time.toFixed(1)} s`)));
    });
    return html("table", { class: "conditions-table" },
      html("tr", {}, html("th"), html("th"), ["Margin", "Decided"].map((text) => html("th", { class: "number" }, text))), rows);
  }
}

function whyAbsent({ outcome, recorded, folder, damage }) {
  if (damage) return `This flight cannot be shown. ${damage}`;
  if (recorded) return `This flight's files are not at ${decodeURIComponent(folder)}. The page needs its run folder beside it.`;
  if (outcome === "error") return "No flight was recorded: a worker, simulator or connection failed. No rate counts this episode.";
  return "Only the verdict is kept here. Compare with the run's folder to see this flight too.";
}

function describePlan(plan) {
  if (!plan) return "No plan yet";
  const notes = Object.entries(plan.notes).map(([name, value]) => `${name} ${figure(value)}`);
  return [`Latest plan: ${plan.kind}, from the picture at ${plan.capture.toFixed(1)} s, ${plan.status}`, ...notes].join(" · ");
}

function shellWord(text) {
  return /^[\w.+-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}

function commandLine(text) {
  const code = html("code", {}, text.split(/(?<= )(?=--)/).map((option) => html("span", {}, option)));
  const copy = html("button", {
    onclick: () => {
      getSelection().selectAllChildren(code); // all that can be done where the browser refuses the clipboard
      copyText(text).then((copied) => copied && (copy.textContent = "Copied"));
    },
  }, "Copy");
  return html("div", { class: "command" }, code, copy);
}
