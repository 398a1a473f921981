// Plots in SVG with resize and drag handlers.

const SVG = "http://www.w3.org/2000/svg";
const MARGIN = { left: 52, right: 10, top: 8, bottom: 42 };

export const getExtent = (values) => [Math.min(...values), Math.max(...values)];
export const padRange = ([low, high], fraction) => [low - (high - low) * fraction, high + (high - low) * fraction];

export function formatNumber(element, value, decimals) {
  const digits = { minimumFractionDigits: decimals, maximumFractionDigits: decimals, useGrouping: false };
  const rounded = Number(value.toFixed(decimals)) + 0; // no negative zero
  return rounded.toLocaleString(element.closest("[lang]").lang, digits).replace("-", "−");
}

function appendElement(parent, tag, attributes, text = "") {
  const element = document.createElementNS(SVG, tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.textContent = text;
  return parent.appendChild(element);
}

function computeTicks([low, high], maxCount) {
  const power = Math.floor(Math.log10((high - low) / maxCount));
  const step = [1, 2, 5, 10].map((size) => size * 10 ** power).find((size) => (high - low) / size <= maxCount);
  const first = Math.ceil(low / step);
  const values = Array.from({ length: Math.floor(high / step) - first + 1 }, (_, index) => (first + index) * step);
  return { values, decimals: Math.max(0, -Math.floor(Math.log10(step) + 1e-9)) };
}

// Axes at the element's real size, so that text is as large on a phone as anywhere.
export function drawPlot(svg, xRange, yRange, xLabel, yLabel) {
  const { width, height } = svg.getBoundingClientRect();
  const [plotWidth, plotHeight] = [width - MARGIN.left - MARGIN.right, height - MARGIN.top - MARGIN.bottom];
  const toX = (x) => ((x - xRange[0]) / (xRange[1] - xRange[0])) * plotWidth;
  const toY = (y) => Math.max(-1e4, Math.min(1e4, ((yRange[1] - y) / (yRange[1] - yRange[0])) * plotHeight));
  svg.replaceChildren();
  const frame = appendElement(svg, "g", { transform: `translate(${MARGIN.left} ${MARGIN.top})` });
  const [xTicks, yTicks] = [computeTicks(xRange, Math.max(4, plotWidth / 60)), computeTicks(yRange, 6)];
  for (const y of yTicks.values) {
    appendElement(frame, "path", { class: "gridline", d: `M0 ${toY(y)}h${plotWidth}` });
    appendElement(frame, "text", { x: -6, y: toY(y) + 4, "text-anchor": "end" }, formatNumber(svg, y, yTicks.decimals));
  }
  for (const x of xTicks.values) {
    appendElement(frame, "path", { class: "axis", d: `M${toX(x)} ${plotHeight}v4` });
    appendElement(frame, "text", { x: toX(x), y: plotHeight + 17, "text-anchor": "middle" }, formatNumber(svg, x, xTicks.decimals));
  }
  const label = { class: "axis-label", "text-anchor": "middle" };
  appendElement(frame, "path", { class: "axis", d: `M0 0V${plotHeight}H${plotWidth}` });
  appendElement(frame, "text", { ...label, x: plotWidth / 2, y: plotHeight + 36 }, xLabel);
  appendElement(frame, "text", { ...label, transform: `translate(${13 - MARGIN.left} ${plotHeight / 2}) rotate(-90)` }, yLabel);
  const area = appendElement(frame, "svg", { width: plotWidth, height: plotHeight });
  return {
    add: (tag, attributes) => appendElement(area, tag, attributes),
    path: (xs, ys) => `M${xs.map((x, index) => `${toX(x).toFixed(1)} ${toY(ys[index]).toFixed(1)}`).join("L")}`,
    movePoint: (dot, x, y) => (dot.setAttribute("cx", toX(x)), dot.setAttribute("cy", toY(y))),
    scatter(xs, ys) {
      const r = xs.length < 60 ? 3.5 : 2.5;
      xs.forEach((x, index) => appendElement(area, "circle", { class: "datum", cx: toX(x), cy: toY(ys[index]), r }));
    },
    getPointerCoordinates({ clientX, clientY }) {
      const box = svg.getBoundingClientRect();
      const [xFraction, yFraction] = [(clientX - box.left - MARGIN.left) / plotWidth, (clientY - box.top - MARGIN.top) / plotHeight];
      return [xRange[0] + xFraction * (xRange[1] - xRange[0]), yRange[1] - yFraction * (yRange[1] - yRange[0])];
    },
  };
}

export function onDrag(svg, move) {
  svg.classList.add("movable");
  svg.addEventListener("pointerdown", (event) => (svg.setPointerCapture(event.pointerId), move(event)));
  svg.addEventListener("pointermove", (event) => svg.hasPointerCapture(event.pointerId) && move(event));
}

export function onResize(svg, draw) {
  new ResizeObserver(() => svg.getBoundingClientRect().width > 100 && draw()).observe(svg);
}
