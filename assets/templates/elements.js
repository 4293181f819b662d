// Elements are built from nodes and text, never from markup, so whatever an instruction holds stays text.

const DATA = JSON.parse(document.getElementById("data").textContent);

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element[name] = value;
    else if (value !== null && value !== false) element.setAttribute(name, value);
  }
  element.append(...children.flat().filter((child) => child || child === 0));
  return element;
}

function html(tag, attributes = {}, ...children) {
  return filled(document.createElement(tag), attributes, children);
}

function svg(tag, attributes = {}, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** The index of the last of the sorted `times` that is not after `time`, or -1. */
function indexAt(times, time) {
  return times.findLastIndex((each) => each <= time + 1e-6);
}

/** Linear between samples, and constant beyond them. */
function valueAt(times, values, time) {
  const index = indexAt(times, time);
  if (index < 0 || index === times.length - 1) return values.at(index < 0 ? 0 : -1);
  const share = (time - times[index]) / (times[index + 1] - times[index]);
  return values[index] + share * (values[index + 1] - values[index]);
}

/** The least of 1, 2 or 5 times a power of ten that is at least `least`. */
function roundStep(least) {
  const power = 10 ** Math.floor(Math.log10(least));
  return [1, 2, 5, 10].find((digit) => digit * power >= least) * power;
}

function figure(value) {
  if (typeof value === "boolean") return value ? "yes" : "no";
  if (typeof value !== "number") return String(value);
  return String(Math.abs(value) >= 100 ? Math.round(value) : Number(value.toPrecision(3)));
}

function withUnit(value, unit, signed = false) {
  const size = Math.abs(value);
  const sign = value < 0 ? "−" : signed ? "+" : "";
  const digits = size.toFixed(size >= 100 ? 0 : size >= 10 ? 1 : 2);
  return sign + digits + (["deg", "°"].includes(unit) ? "°" : unit ? ` ${unit}` : "");
}

function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

/** Resolves to whether it worked. A page served over plain HTTP has no `navigator.clipboard`. */
async function copyText(text) {
  if (await navigator.clipboard?.writeText(text).then(() => true, () => false)) return true;
  const fill = (event) => {
    event.clipboardData.setData("text/plain", text);
    event.preventDefault();
  };
  addEventListener("copy", fill);
  const copied = document.execCommand("copy");
  removeEventListener("copy", fill);
  return copied;
}
