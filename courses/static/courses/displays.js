// Interactive explorers in a lesson or a question. The server fits the models and passes the results in data-numbers.

import { drawPlot, getExtent, formatNumber, onDrag, onResize, padRange } from "./plotting.js";

const DEBOUNCE_MS = 150;

function showSlider(input, value, decimals) {
  input.nextElementSibling.textContent = formatNumber(input, value, decimals);
  input.setAttribute("aria-valuetext", input.nextElementSibling.textContent);
}

function showOutput(figure, name, value, decimals) {
  const output = figure.querySelector(`[data-reading="${name}"]`);
  output.textContent = formatNumber(output, value, decimals);
}

function initializePredictionExplorer(figure, numbers) {
  const { slider, fitted, low, high } = numbers;
  const [svg, input] = [figure.querySelector("svg"), figure.querySelector("input")];
  const grid = fitted.map((_, index) => slider.low + index * slider.step);
  const [minX, maxX] = getExtent(numbers.x);
  let plot, dot, interval;

  function update() {
    const index = Math.round((input.valueAsNumber - slider.low) / slider.step);
    const x = input.valueAsNumber;
    showSlider(input, x, slider.decimals);
    for (const name of ["fitted", "low", "high"]) showOutput(figure, name, numbers[name][index], numbers.decimals);
    figure.querySelector("[data-outside]").classList.toggle("applies", x < minX || x > maxX);
    plot.movePoint(dot, x, fitted[index]);
    interval.setAttribute("d", plot.path([x, x], [low[index], high[index]]));
  }

  onResize(svg, () => {
    const [xs, ys] = [padRange([slider.low, slider.high], 0.02), padRange(getExtent([...low, ...high, ...numbers.y]), 0.04)];
    plot = drawPlot(svg, xs, ys, numbers.x_label, numbers.y_label);
    for (const [from, to] of [[slider.low, minX], [maxX, slider.high]].filter(([from, to]) => from < to)) {
      plot.add("path", { class: "outside", d: plot.path([from, from, to, to], [...ys, ...ys.toReversed()]) });
    }
    plot.add("path", { class: "band", d: plot.path([...grid, ...grid.toReversed()], [...low, ...high.toReversed()]) });
    plot.scatter(numbers.x, numbers.y);
    plot.add("path", { class: "curve", d: plot.path(grid, fitted) });
    interval = plot.add("path", { class: "chosen-line" });
    dot = plot.add("circle", { class: "chosen", r: 6.5 });
    update();
  });
  input.addEventListener("input", update);
  onDrag(svg, (event) => {
    [input.value] = plot.getPointerCoordinates(event);
    update();
  });
}

// The mean, and one row's log-likelihood up to a constant, from the linear predictor.
const FAMILIES = {
  poisson: { mean: Math.exp, kernel: (y, eta) => y * eta - Math.exp(eta) },
  binomial: {
    mean: (eta) => 1 / (1 + Math.exp(-eta)),
    kernel: (y, eta) => y * eta - Math.max(eta, 0) - Math.log1p(Math.exp(-Math.abs(eta))),
  },
  gaussian: { mean: (eta) => eta, kernel: (y, eta) => -((y - eta) ** 2) },
};

// How far the log-likelihood lies below its maximum, as a function of the two coefficients.
function createLogLikelihoodGap({ family, y, column, weights, estimates }) {
  const { kernel } = FAMILIES[family];
  const total = ([b0, b1]) => y.reduce((sum, value, row) => sum + weights[row] * kernel(value, b0 + b1 * column[row]), 0);
  const best = total(estimates);
  // The normal variance is re-estimated for each line.
  if (family === "gaussian") return (point) => Math.max(0, (y.length / 2) * Math.log(total(point) / best));
  return (point) => Math.max(0, best - total(point));
}

// The likelihood decreases along every ray from its maximum, so bisection on each ray finds the contour.
function traceContour(gap, { estimates, covariance_root: root }, drop) {
  const rayCount = 72;
  return Array.from({ length: rayCount }, (_, ray) => {
    const [u, v] = [Math.cos((2 * Math.PI * ray) / rayCount), Math.sin((2 * Math.PI * ray) / rayCount)];
    const getPointAt = (distance) => estimates.map((estimate, index) => estimate + distance * (root[index][0] * u + root[index][1] * v));
    let [near, far] = [0, 12 * Math.sqrt(2 * drop)];
    for (let step = 0; step < 13; step++) {
      const middle = (near + far) / 2;
      [near, far] = gap(getPointAt(middle)) < drop ? [middle, far] : [near, middle];
    }
    return getPointAt(far);
  });
}

function initializeCoefficientExplorer(figure, numbers) {
  const { sliders, estimates } = numbers;
  const inputs = [...figure.querySelectorAll("input")];
  const [dataSvg, mapSvg] = figure.querySelectorAll("svg");
  const gap = createLogLikelihoodGap(numbers);
  const contours = [100, 30, 10, 3].map((drop) => traceContour(gap, numbers, drop));
  const start = sliders.map((slider) => slider.initial);
  let selectedPoint = start;
  let data, map, curve, dot;

  function selectPoint(point) {
    selectedPoint = point;
    inputs.forEach((input, index) => {
      input.value = point[index];
      showSlider(input, point[index], sliders[index].decimals);
    });
    showOutput(figure, "loglik", numbers.loglik - gap(point), 1);
    showOutput(figure, "gap", gap(point), 1);
    const means = numbers.curve_column.map((x) => FAMILIES[numbers.family].mean(point[0] + point[1] * x));
    curve.setAttribute("d", data.path(numbers.curve_x, means));
    map.movePoint(dot, ...point);
  }
  const readSliders = () => selectPoint(inputs.map((input) => input.valueAsNumber));

  onResize(dataSvg, () => {
    const [xs, ys] = [numbers.x, numbers.y].map((values) => padRange(getExtent(values), 0.04));
    data = drawPlot(dataSvg, xs, ys, numbers.x_label, numbers.y_label);
    data.scatter(numbers.x, numbers.y);
    curve = data.add("path", { class: "chosen-line" });
    const [xRange, yRange] = sliders.map(({ low, high }) => padRange([low, high], 0.03));
    map = drawPlot(mapSvg, xRange, yRange, ...inputs.map((input) => input.labels[0].textContent));
    for (const ring of contours) {
      map.add("path", { class: "contour", d: `${map.path(ring.map(([b0]) => b0), ring.map(([, b1]) => b1))}Z` });
    }
    map.add("path", { class: "peak", d: `${map.path([estimates[0]], [estimates[1]])}m-4 0h8m-4 -4v8` });
    dot = map.add("circle", { class: "chosen", r: 6.5 });
    selectPoint(selectedPoint);
  });
  for (const input of inputs) input.addEventListener("input", readSliders);
  figure.querySelector('[data-go="best"]').addEventListener("click", () => selectPoint(estimates));
  figure.querySelector('[data-go="start"]').addEventListener("click", () => selectPoint(start));
  onDrag(mapSvg, (event) => {
    [inputs[0].value, inputs[1].value] = map.getPointerCoordinates(event);
    readSliders();
  });
}

function initializeFormulaExplorer(figure) {
  const [form, result] = [figure.querySelector("form"), figure.querySelector("[data-result]")];
  let request, debounceTimer;

  async function fetchMatrix(signal) {
    const response = await fetch(`${form.action}?${new URLSearchParams(new FormData(form))}`, { signal });
    if (!response.ok || response.redirected) throw new Error(response.statusText);
    return document.createRange().createContextualFragment(await response.text());
  }

  async function refreshMatrix() {
    clearTimeout(debounceTimer);
    request?.abort();
    const { signal } = (request = new AbortController());
    const offline = Object.assign(document.createElement("p"), { className: "notice warn" });
    offline.textContent = form.dataset.offline;
    const fragment = await fetchMatrix(signal).catch(() => offline);
    if (signal.aborted) return;
    figure.querySelector('[role="status"]').textContent = (fragment.querySelector("[data-announce]") ?? fragment).textContent;
    if (fragment.querySelector("table")) return result.replaceChildren(fragment);
    // An incomplete formula keeps the last matrix visible, to avoid a layout shift on each keystroke.
    result.querySelector(".notice")?.remove();
    for (const part of result.children) Object.assign(part, { inert: true }).classList.add("stale");
    result.prepend(fragment);
  }

  form.addEventListener("submit", (event) => (event.preventDefault(), refreshMatrix()));
  form.addEventListener("input", () => {
    clearTimeout(debounceTimer);
    debounceTimer = setTimeout(refreshMatrix, DEBOUNCE_MS);
  });
  form.addEventListener("click", ({ target }) => {
    if (!target.matches("button")) return;
    form.elements.formula.value = target.value;
    refreshMatrix();
  });
}

const EXPLORERS = {
  formula: initializeFormulaExplorer,
  coefficients: initializeCoefficientExplorer,
  prediction: initializePredictionExplorer,
};
const initializedFigures = new WeakSet();

function initializeExplorers() {
  for (const figure of document.querySelectorAll("[data-explorer]")) {
    if (initializedFigures.has(figure)) continue;
    initializedFigures.add(figure);
    EXPLORERS[figure.dataset.explorer](figure, JSON.parse(figure.dataset.numbers ?? "{}"));
  }
}

initializeExplorers();
// A hint, a solution or another variant can add an explorer to the page.
for (const name of ["htmx:afterSettle", "fitmark:changed"]) document.addEventListener(name, initializeExplorers, true);
