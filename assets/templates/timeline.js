// Margins, clearance, height and plans on one time axis. With two flights, each lane holds a curve for each.

class Timeline {
  /** `flights` have a `detail`; `changes` are of the instruction; `seek` is called with the time that is pointed at. */
  constructor(flights, changes, duration, seek) {
    this.flights = flights;
    this.span = Math.max(duration, 0.1);
    this.readouts = [];
    this.playhead = html("div", { class: "playhead" });
    const told = changes.filter(({ time }) => time <= this.span)
      .map(({ time }) => html("div", { class: "moment told", style: `left: ${this.along(time)}` }));
    const scrubber = html("div", { class: "scrubber" }, told, flights.flatMap((flight) => this.moments(flight)), this.playhead);
    scrubber.onpointerdown = (event) => {
      scrubber.setPointerCapture(event.pointerId);
      scrubber.onpointermove(event);
    };
    scrubber.onpointermove = (event) => {
      const { left, width } = scrubber.getBoundingClientRect();
      if (scrubber.hasPointerCapture(event.pointerId)) seek(((event.clientX - left) / width) * this.span);
    };
    const metres = (column) => flights.map(({ detail }) => ({ time: detail.time, values: detail[column], unit: "m" }));
    const collided = flights.some(({ detail }) => detail.ending === "collision");
    const clearance = this.curveLane("clearance", metres("clearance"), true, collided);
    this.element = html("div", { class: "timeline" },
      this.ruler(),
      collided ? [clearance, ...this.marginLanes()] : [...this.marginLanes(), clearance],
      this.curveLane("height", metres("z"), false, false),
      flights.some(({ detail }) => detail.energy?.length) && this.curveLane("energy used",
        flights.map(({ detail }) => ({ time: detail.time, values: detail.energy ?? [], unit: "Wh" })), false, false),
      flights.map((flight) => this.planLane(flight)),
      scrubber);
  }

  show(time) {
    this.playhead.style.left = this.along(time);
    for (const { output, series, isMargin } of this.readouts) {
      const over = time > series.time.at(-1) + 1e-6;
      const value = over ? null : (series.values[indexAt(series.time, time)] ?? null);
      output.value = value === null ? "" : withUnit(value, series.unit, isMargin);
      output.classList.toggle("below", isMargin && value < 0);
    }
  }

  along(time) {
    return `${(100 * time) / this.span}%`;
  }

  moments({ detail, failedAt }) {
    const line = (kind, time) => html("div", { class: `moment ${kind}`, style: `left: ${this.along(time)}` });
    return [
      ...detail.completed.filter((time) => time !== null).map((time) => line("passed", time)),
      failedAt !== null && line("failed", failedAt),
    ];
  }

  ruler() {
    const step = roundStep(this.span / 10);
    const ticks = Array.from({ length: Math.ceil((0.96 * this.span) / step) }, (_, index) => index * step);
    return html("div", { class: "lane ruler" },
      html("p", {}, html("span"), this.flights.length > 1 && this.flights.map(({ label }) => html("b", {}, label))),
      html("div", {}, ticks.map((time) => html("span", { style: `left: ${this.along(time)}` }, `${figure(time)} s`))));
  }

  /** Those of failed conditions come first. */
  marginLanes() {
    const lanes = new Map();
    this.flights.forEach(({ detail }, index) => {
      for (const series of detail.margins) {
        const name = conditionName(detail, series);
        if (!lanes.has(name)) lanes.set(name, { name, curves: [], failed: false });
        lanes.get(name).curves[index] = series;
        lanes.get(name).failed ||= detail.conditions.some((each) => !each.passed && conditionName(detail, each) === name);
      }
    });
    return [...lanes.values()]
      .sort((a, b) => b.failed - a.failed)
      .map(({ name, curves, failed }) => this.curveLane(name, curves, true, failed));
  }

  curveLane(name, curves, isMargin, failed) {
    const values = curves.flatMap((series) => series.values).filter((value) => value !== null);
    const low = values.reduce((a, b) => Math.min(a, b), 0);
    const high = values.reduce((a, b) => Math.max(a, b), 0);
    const y = (value) => 86 - (72 * (value - low)) / (high - low || 1);
    const outputs = this.flights.map(({ label }) => html("output", { title: label })); // each keeps its column, even if empty
    const lines = curves.map((series, index) => {
      this.readouts.push({ output: outputs[index], series, isMargin });
      const d = series.values.map((value, at) => {
        if (value === null) return "";
        const point = `${series.time[at]} ${y(value).toFixed(1)}`;
        return (series.values[at - 1] ?? null) === null ? `M${point}h0` : `L${point}`;
      });
      return svg("path", { class: `curve ${this.flights[index].tone}`, d: d.join("") });
    });
    const unmet = isMargin ? [
      svg("rect", { class: "unmet", y: y(0), width: this.span, height: 100 }),
      svg("line", { class: "zero", x2: this.span, y1: y(0), y2: y(0) }),
    ] : [];
    return this.lane(failed ? "failed" : "", name, outputs, [...unmet, ...lines]);
  }

  /** Each bar runs from the picture that a plan was made from to the moment that it was ready. */
  planLane({ detail, label }) {
    const { time, waiting, plans } = detail;
    const bar = (kind, from, to, y, height) =>
      svg("rect", { class: kind, x: from, width: Math.max(to - from, this.span / 400), y, height });
    const waits = waiting.flatMap((waited, index) =>
      (waited && index ? [bar("waiting", time[index - 1], time[index], 0, 100)] : []));
    const bars = plans.map((plan) =>
      bar(`plan ${plan.handoff === null ? "refused" : ""}`, plan.capture, plan.ready ?? plan.capture, 30, 40));
    return this.lane("thin", this.flights.length > 1 ? `plans, ${label.toLowerCase()}` : "plans", [], [...waits, ...bars]);
  }

  lane(kind, name, outputs, shapes) {
    return html("div", { class: `lane ${kind}` },
      html("p", {}, html("span", { title: name }, name), outputs),
      html("div", {}, svg("svg", { viewBox: `0 0 ${this.span} 100`, preserveAspectRatio: "none" }, shapes)));
  }
}

/** Such as "orbit: coverage", with the stage's number where there are several. */
function conditionName({ stages }, { stage, name }) {
  const words = name.replaceAll("_", " ");
  if (stage === null) return words;
  return `${stages.length > 1 ? `${stage + 1}. ` : ""}${stages[stage]}: ${words}`;
}
