// The flight from above. The SVG's units are centimetres, with y turned over to point up.

const EARLIER_PLANS = 4;
const APART = 0.5; // m from the whole of the other path, at which two flights have parted
const MOST_COMPARED = 1500; // points of a path

/** What the maps of one episode have in common: they show the same square, and move together. */
class MapView {
  constructor(details) {
    const edges = (sign) => [0, 1].map((axis) => sign * Math.max(...details.map(({ map }) => sign * map.center[axis] + map.span / 2)));
    const [low, high] = [edges(-1), edges(1)];
    this.details = details;
    this.center = low.map((edge, axis) => (edge + high[axis]) / 2);
    this.span = Math.max(high[0] - low[0], high[1] - low[1]);
    this.parting = details.length > 1 ? parting(...details) : null;
    this.canvases = [];
  }

  add(canvas) {
    this.canvases.push(canvas);
    this.reset();
    canvas.ondblclick = () => this.reset();
    canvas.onpointerdown = (event) => canvas.setPointerCapture(event.pointerId);
    canvas.onpointermove = (event) => {
      if (!canvas.hasPointerCapture(event.pointerId)) return;
      const scale = canvas.getScreenCTM().a;
      this.look(this.left - event.movementX / scale, this.top - event.movementY / scale, this.size);
    };
    canvas.onwheel = (event) => {
      if (!event.ctrlKey && !event.metaKey) return; // a bare wheel scrolls the page
      event.preventDefault();
      const at = new DOMPoint(event.clientX, event.clientY).matrixTransform(canvas.getScreenCTM().inverse());
      const zoom = Math.exp(Math.max(-0.25, Math.min(0.25, event.deltaY / 100)));
      this.look(at.x + (this.left - at.x) * zoom, at.y + (this.top - at.y) * zoom, this.size * zoom);
    };
  }

  reset() {
    const { center: [x, y], span } = this;
    this.look(100 * (x - span / 2), -100 * (y + span / 2), 100 * span);
  }

  look(left, top, size) {
    Object.assign(this, { left, top, size });
    for (const canvas of this.canvases) canvas.setAttribute("viewBox", `${left} ${top} ${size} ${size}`);
  }
}

/** Where either first leaves the other's path, as { time, x, y }, or null. To fly the same way more slowly is not to part. */
function parting(one, other) {
  const leaves = (flight, { x, y, z }) => {
    const stride = Math.ceil(x.length / MOST_COMPARED);
    const path = x.map((_, at) => [x[at], y[at], z[at]]).filter((_, at) => at % stride === 0 || at === x.length - 1);
    const at = flight.time.findIndex((_, own) =>
      path.every(([a, b, c]) => Math.hypot(a - flight.x[own], b - flight.y[own], c - flight.z[own]) > APART));
    return at < 0 ? [] : [{ time: flight.time[at], x: flight.x[at], y: flight.y[at] }];
  };
  return [...leaves(one, other), ...leaves(other, one)].sort((a, b) => a.time - b.time)[0] ?? null;
}

class FlightMap {
  constructor(detail, failedAt, view) {
    const { map } = detail;
    const others = view.details.filter((each) => each !== detail);
    this.detail = detail;
    this.mark = view.span * 1.2; // the size of markers and letters, for the whole map to be in view
    this.path = pointsOf(detail);
    this.movers = map.movers.map((mover) => this.footprints(mover.footprints, "moving"));
    this.flown = svg("polyline", { class: "flown" });
    this.proposals = svg("g");
    this.drone = svg("g", {}, this.dart("drone", 2.8));
    const step = roundStep(view.span / 12);
    const world = svg("g", { transform: "scale(1 -1)" },
      [...others, detail].map((each) => this.floor(each.map, step)),
      this.movers,
      map.outlines.toSorted((a, b) => b.lookAlike - a.lookAlike).flatMap((outline) => this.outline(outline)),
      others.map((other) => svg("polyline", { class: "other", points: pointsOf(other).join(" ") })),
      svg("polyline", { class: "ahead", points: this.path.join(" ") }),
      svg("polyline", { class: "reference", points: map.reference }),
      this.flown,
      this.ring("start", 0, 1.1),
      this.proposals,
      failedAt !== null && this.ring("failure", failedAt, 3.4),
      view.parting && svg("path", { class: "parting", d: this.diamond(view.parting) }),
      this.drone);
    this.canvas = svg("svg", { role: "img", "aria-label": "The flight seen from above" },
      world, map.labels.map((label) => this.label(label)));
    const enlarge = html("button", {
      onclick: () => (enlarge.textContent = this.element.classList.toggle("large") ? "Shrink" : "Enlarge"),
    }, "Enlarge");
    this.element = html("div", { class: "map", title: "Drag to move, Ctrl + scroll to zoom, double-click to reset" },
      this.canvas, html("span", { class: "scale" }, `${step} m grid`), enlarge);
    view.add(this.canvas);
  }

  show(time) {
    const { time: times, yaw, map, plans } = this.detail;
    const [x, y] = this.position(time);
    this.flown.setAttribute("points", [...this.path.slice(0, indexAt(times, time) + 1), x, y].join(" "));
    this.drone.setAttribute("transform", placed(x, y, valueAt(times, yaw, time)));
    map.movers.forEach(({ track: [clock, ...columns] }, index) => {
      const [moverX, moverY, heading] = columns.map((column) => valueAt(clock, column, time));
      this.movers[index].setAttribute("transform", placed(100 * moverX, 100 * moverY, heading));
    });
    const recent = plansBy(plans, time).slice(-EARLIER_PLANS - 1);
    const current = recent.findLast((plan) => plan.handoff !== null);
    this.proposals.replaceChildren(...recent.map((plan) => {
      const kind = plan === current ? "" : plan.handoff === null ? "refused" : "earlier";
      return svg("polyline", { class: `proposal ${kind}`, points: plan.path });
    }));
  }

  position(time) {
    const { time: times, x, y } = this.detail;
    return [100 * valueAt(times, x, time), 100 * valueAt(times, y, time)];
  }

  /** The scene is known only this far, and beyond it must not pass for open floor. */
  floor(map, step) {
    const [width, height] = map.drawn.map((metres) => 100 * metres);
    const known = { x: 100 * map.center[0] - width / 2, y: 100 * map.center[1] - height / 2, width, height };
    return svg("svg", { ...known, viewBox: Object.values(known).join(" ") },
      svg("rect", { class: "paper", ...known }), this.grid(map, step), this.footprints(map.footprints, "fixed"));
  }

  diamond({ x, y }) {
    const size = 2.4 * this.mark;
    return `M${100 * x - size} ${100 * y}l${size} ${size} ${size} ${-size} ${-size} ${-size}z`;
  }

  grid({ center, span }, step) {
    const [x, y] = center.map((value) => 100 * step * Math.round(value / step));
    const reach = 100 * step * Math.ceil((1.5 * span) / step);
    let d = "";
    for (let offset = -reach; offset <= reach; offset += 100 * step) {
      d += `M${x + offset} ${y - reach}v${2 * reach}M${x - reach} ${y + offset}h${2 * reach}`;
    }
    return svg("path", { class: "grid", d });
  }

  footprints(shapes, kind) {
    return svg("g", { class: `footprints ${kind}` }, shapes.map(([fill, points]) => svg("polygon", { fill, points })));
  }

  outline({ points, role, lookAlike }) {
    const kind = `outline ${role} ${lookAlike ? "look-alike" : ""}`;
    const line = svg("polyline", { class: kind, points });
    if (role !== "arrow") return [line];
    const [x0, y0, x1, y1] = points.split(" ").slice(-4).map(Number);
    return [line, svg("g", { transform: placed(x1, y1, Math.atan2(y1 - y0, x1 - x0)) }, this.dart(kind, 1.7))];
  }

  dart(kind, size) {
    const points = [1, 0, -0.7, 0.65, -0.35, 0, -0.7, -0.65].map((value) => value * size * this.mark);
    return svg("polygon", { class: kind, points: points.join(" ") });
  }

  ring(kind, time, size) {
    const [cx, cy] = this.position(time);
    return svg("circle", { class: kind, cx, cy, r: size * this.mark });
  }

  label({ text, at: [x, y], lookAlike }) {
    const place = { x: 100 * x, y: -100 * y - this.mark, "font-size": 3.3 * this.mark };
    return svg("text", { class: lookAlike && "look-alike", ...place }, text);
  }
}

function pointsOf({ x, y }) {
  return x.map((_, index) => `${100 * x[index]} ${100 * y[index]}`);
}

function placed(x, y, angle) {
  return `translate(${x} ${y}) rotate(${(angle * 180) / Math.PI})`;
}

/** The plans that had been taken up or turned down by `time`. */
function plansBy(plans, time) {
  return plans.filter((plan) => (plan.handoff ?? plan.ready ?? plan.capture) <= time + 1e-6);
}
