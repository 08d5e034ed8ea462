// Time charts on uPlot. A period without data is a gap in the line.
"use strict";

const seconds = (day) => Date.parse(day) / 1000;
const dayOf = (time) => new Date(time * 1000).toISOString().slice(0, 10);
const percent = (share) => (share == null ? "–" : `${(share * 100).toFixed(1)}%`);

// Every period from the first start to the last, whether or not it has data.
function timeline(starts, period) {
  const times = [];
  for (const at = new Date(starts[0]); at <= new Date(starts.at(-1)); ) {
    times.push(at / 1000);
    if (period === "month") at.setUTCMonth(at.getUTCMonth() + 1);
    else at.setUTCDate(at.getUTCDate() + (period === "week" ? 7 : 1));
  }
  return times;
}

// A line cannot show a value that has a gap on both sides, so those get a dot.
function loneValues(plot, series) {
  const values = plot.data[series];
  return [...values.keys()].filter((at) => values[at] != null && values[at - 1] == null && values[at + 1] == null);
}

function drawRule(plot, time, colour, dash) {
  const { ctx, bbox } = plot;
  const x = plot.valToPos(time, "x", true);
  if (x < bbox.left || x > bbox.left + bbox.width) return;
  ctx.save();
  Object.assign(ctx, { strokeStyle: colour, lineWidth: devicePixelRatio });
  ctx.setLineDash(dash);
  ctx.beginPath();
  ctx.moveTo(x, bbox.top);
  ctx.lineTo(x, bbox.top + bbox.height);
  ctx.stroke();
  ctx.restore();
}

// `lines` are {column, label, colour, band, bars}; `rules()` gives [time, colour, dash] to draw across the chart.
function timeChart(box, { columns, times, lines, height, top, axisLabel, rules, onPick, legend = true }) {
  const rows = new Map((columns.start ?? []).map((start, row) => [seconds(start), row]));
  const valuesOf = (column) => times.map((time) => columns[column]?.[rows.get(time)] ?? null);
  const data = [times];
  const series = [{ label: axisLabel, value: (_, time) => (time == null ? "–" : dayOf(time)) }];
  const bands = [];
  const counts = lines.some((line) => line.bars);
  for (const { column, label, colour, band, bars } of lines) {
    if (band) {
      bands.push({ series: [series.length, series.length + 1], fill: `${colour}22` });
      for (const end of ["_high", "_low"]) {
        data.push(valuesOf(column + end));
        series.push({ class: "bound", stroke: "transparent", points: { show: false } });
      }
    }
    data.push(valuesOf(column));
    series.push(
      bars
        ? { label, fill: colour, width: 0, points: { show: false }, paths: uPlot.paths.bars({ size: [0.8, 30] }) }
        : { label, stroke: colour, width: 1.75, value: (_, share) => percent(share), points: { show: false, filter: loneValues, size: 5, fill: colour } },
    );
  }
  const grid = { stroke: "#eef0f3", width: 1 };
  const margin = times.length > 1 ? (times[1] - times[0]) / 2 : 43200;
  const options = {
    width: box.clientWidth,
    height,
    series,
    bands,
    padding: [8, 36, 0, 0],
    legend: { show: legend },
    cursor: { y: false, points: { show: false }, sync: { key: "report" } },
    scales: {
      x: { time: false, range: (_, low, high) => (low <= times[0] && high >= times.at(-1) ? [times[0] - margin, times.at(-1) + margin] : [low, high]) },
      y: { range: (_, __, high) => [0, top ?? Math.max(high * 1.08, counts ? 1 : 0.02)] },
    },
    axes: [
      { grid, size: 30, space: 100, incrs: [1, 2, 7, 14, 30, 61, 91, 182, 365, 730, 1826, 7305].map((days) => days * 86400), values: (_, ticks) => ticks.map(dayOf) },
      { grid, size: 56, values: (_, ticks) => ticks.map((tick) => (counts ? tick.toLocaleString("en", { notation: "compact" }) : `${+(tick * 100).toFixed(1)}%`)) },
    ],
    hooks: { draw: [(plot) => rules().forEach((rule) => drawRule(plot, ...rule))] },
  };
  const plot = new uPlot(options, data, box);
  plot.over.addEventListener("click", (event) => {
    const left = event.clientX - plot.over.getBoundingClientRect().left;
    onPick(dayOf(times[plot.posToIdx(left)]));
  });
  return plot;
}
