"use strict";

const { figures, arrays } = JSON.parse(document.getElementById("charts").textContent);
const SYMBOLS = { dots: "circle", rings: "circle-open", crosses: "x-thin-open" };
const CONFIG = {
  responsive: true,
  displaylogo: false,
  modeBarButtons: [["resetScale2d", "toImage"]],
};

function band(trace, base) {
  const edge = { ...base, mode: "lines", line: { width: 0 }, hoverinfo: "skip" };
  return [
    { ...edge, y: arrays[trace.low], showlegend: false },
    { ...edge, y: arrays[trace.high], fill: "tonexty", fillcolor: `${trace.colour}29` },
  ];
}

function points(trace, base) {
  const size = trace.tag ? 17 : trace.bold ? 10 : trace.kind === "dots" ? 6 : 8;
  const drawn = {
    ...base,
    mode: trace.tag ? "markers+text" : "markers",
    marker: { color: trace.colour, symbol: SYMBOLS[trace.kind], size, line: trace.tag && { color: "white", width: 1 } },
    text: trace.tag,
    hovertext: trace.hint,
    textfont: { color: "white", size: 10, weight: "bold" },
    cliponaxis: false,
  };
  if ("low" in trace) {
    const distances = (ends) => ends.map((end, at) => Math.abs((end ?? base.x[at]) - base.x[at]));
    const [arrayminus, array] = [arrays[trace.low], arrays[trace.high]].map(distances);
    drawn.error_x = { array, arrayminus, symmetric: false, width: 0, color: trace.colour };
  }
  return drawn;
}

function line(trace, base) {
  const few = trace.kind === "line" && base.y.filter((y) => y !== null).length <= 14;
  return {
    ...base,
    mode: few ? "lines+markers" : "lines",
    marker: { size: 4 },
    line: {
      color: trace.colour,
      width: trace.bold ? 2.5 : 1.3,
      dash: trace.kind === "line" ? "solid" : "dot",
      shape: trace.kind === "steps" ? "hv" : "linear",
    },
    ...(trace.kind === "line" ? {} : { hoverinfo: "skip" }),
  };
}

function toPlotly(trace) {
  const base = {
    x: arrays[trace.x],
    y: arrays[trace.y],
    name: trace.name,
    legendgroup: trace.name,
    showlegend: "name" in trace,
    hoverinfo: trace.name ? "x+y+name" : "x+y+text",
  };
  if (trace.kind === "band") return band(trace, base);
  if (trace.kind === "room") return { ...base, mode: "markers", opacity: 0, hoverinfo: "skip" };
  if (trace.kind === "bars") return { ...base, type: "bar", marker: { color: trace.colour } };
  return trace.kind in SYMBOLS ? points(trace, base) : line(trace, base);
}

function axis({ title, ticks, labels }) {
  return {
    title: { text: title, standoff: 6 },
    automargin: true,
    gridcolor: "#e9edf1",
    zeroline: false,
    ...(ticks.length ? { type: "log", tickvals: ticks, ticktext: labels } : {}),
  };
}

function layout(plot, traces, height) {
  const legend = traces.some((trace) => trace.showlegend);
  const yaxis = axis(plot.y);
  if (plot.rows.length) {
    const tickvals = plot.rows.map((_, at) => at);
    Object.assign(yaxis, { tickvals, ticktext: plot.rows, range: [plot.rows.length - 0.5, -0.5] });
  }
  return {
    height: height + 70 * legend,
    margin: { l: 40, r: 24, t: 20, b: 36 },
    font: { family: getComputedStyle(document.body).fontFamily, size: 12, color: "#1f2933" },
    xaxis: axis(plot.x),
    yaxis,
    showlegend: legend,
    legend: { orientation: "h", yref: "container", y: 0, yanchor: "bottom", tracegroupgap: 0 },
    hoverlabel: { namelength: -1 },
    // On a touch screen, dragging must scroll the page.
    dragmode: matchMedia("(pointer: coarse)").matches ? false : "zoom",
  };
}

function draw(element) {
  const chosen = (name) => element.querySelector(`select[name=${name}]`).selectedIndex;
  const wanted = (trace) => Object.entries(trace.when ?? {}).every(([name, at]) => chosen(name) === at);
  const { plots } = figures[element.dataset.figure];
  const rows = plots[0].rows.length;
  const height = Math.max(rows && plots.length === 1 ? 0 : 250, 22 * rows + 70);
  element.querySelectorAll(".plot").forEach((target, at) => {
    const plot = plots[at];
    const traces = plot.traces.filter(wanted).flatMap(toPlotly);
    Plotly.react(target, traces, layout(plot, traces, height), CONFIG);
  });
}

// A chart takes its width from the page, so it is drawn only once it is in view.
function drawVisible(parent) {
  for (const figure of parent.querySelectorAll("figure")) {
    if (!figure.closest("[hidden], details:not([open])")) draw(figure);
  }
}

function sortBy(heading) {
  const ascending = heading.getAttribute("aria-sort") !== "ascending";
  for (const other of heading.parentElement.children) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", ascending ? "ascending" : "descending");
  const body = heading.closest("table").tBodies[0];
  const sign = ascending ? 1 : -1;
  const rows = [...body.rows].sort((one, other) => {
    const [a, b] = [one, other].map((row) => row.cells[heading.cellIndex]);
    const [hasA, hasB] = [a, b].map((cell) => "order" in cell.dataset);
    if (hasA !== hasB) return hasA ? -1 : 1;
    if (hasA) return sign * (a.dataset.order - b.dataset.order);
    return sign * a.textContent.localeCompare(b.textContent, "en", { numeric: true });
  });
  body.append(...rows);
}

const tabs = [...document.querySelectorAll("nav button")];

function showDataset(position) {
  document.querySelectorAll("article").forEach((article, at) => {
    article.hidden = at !== position;
    tabs[at]?.setAttribute("aria-pressed", at === position);
  });
  drawVisible(document);
}

tabs.forEach((tab, at) => tab.addEventListener("click", () => showDataset(at)));
for (const heading of document.querySelectorAll("th")) {
  heading.addEventListener("click", () => sortBy(heading));
}
for (const figure of document.querySelectorAll("figure")) {
  figure.addEventListener("change", () => draw(figure));
}
for (const details of document.querySelectorAll("details")) {
  details.addEventListener("toggle", () => drawVisible(details));
}
showDataset(0);
