// The page. Users' text reaches it only as text nodes, never as markup.

const report = JSON.parse(document.getElementById("data").textContent);
const SENTIMENTS = { negative: "#c8372d", neutral: "#6b7585", positive: "#1470b8" };
const TOXICITIES = { toxic: "#7b3fa0", severe_toxic: "#1d2430", obscene: "#d98a00", threat: "#c8372d", insult: "#1470b8", identity_hate: "#1b8a6b" };

const byId = (id) => document.getElementById(id);
const say = (name, values = {}) => (Object.hasOwn(report.words, name) ? report.words[name].replace(/\{(\w+)\}/g, (_, key) => values[key]) : name);
const number = (count) => count.toLocaleString("en");
const scope = () => report.scopes[byId("scope").value];
let plots = [];

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function drawCharts() {
  plots.forEach((plot) => plot.destroy());
  const period = byId("period").value;
  const { sentiment, toxicity } = scope().series[period];
  const times = timeline(report.scopes[0].series[period].sentiment.start, period);
  const changes = sentiment.start.filter((_, row) => sentiment.version_changed[row]);
  const rules = () => [...changes.map((day) => [seconds(day), "#5b6575", [6, 6]]), [seconds(byId("day").value), "#d98a00", []]];
  const chart = (box, settings) => timeChart(box, { times, rules, axisLabel: say(period), onPick: pickFrom, ...settings });
  const lines = (colours, band) => Object.entries(colours).map(([label, colour]) => ({ column: `${label}_share`, label: say(label), colour, band }));
  plots = [
    chart(byId("sentiment"), { columns: sentiment, lines: lines(SENTIMENTS, true), height: 300, top: 1 }),
    chart(byId("volume"), { columns: sentiment, lines: [{ column: "scored", label: say("volume"), colour: "#9aa3b2", bars: true }], height: 110 }),
    chart(byId("toxicity"), { columns: toxicity, lines: lines(TOXICITIES).filter((line) => toxicity[line.column]?.some((share) => share != null)), height: 200 }),
  ];
  const boxes = report.scopes.slice(1).map((each) => element("div", {}, element("h3", {}, each.topic)));
  byId("topics").replaceChildren(...boxes);
  byId("topics-section").hidden = !boxes.length;
  boxes.forEach((box, place) => {
    const columns = report.scopes[place + 1].series[period].sentiment;
    const onPick = (day) => show(place + 1, day);
    plots.push(chart(box, { columns, lines: lines(SENTIMENTS, true).slice(0, 1), height: 150, top: 1, legend: false, onPick }));
  });
  const intervals = sentiment.model_error.every(Boolean) ? "corrected" : sentiment.corrected.some(Boolean) ? "partly" : "sampling";
  byId("intervals").textContent = [say(intervals), changes.length ? say("version") : "", say("pick")].join(" ");
}

function drawDay() {
  const day = byId("day").value;
  const daily = scope().series.day.sentiment;
  const row = daily.start.indexOf(day);
  const copied = report.copied[day] ? say("copied", { share: percent(report.copied[day]) }) : "";
  byId("day-note").textContent = row < 0 ? say("no_data") : `${say("day_count", { count: number(daily.scored[row]) })} ${copied}`;
  byId("labels").replaceChildren(...(row < 0 ? [] : Object.keys(SENTIMENTS).map((label) => labelColumn(day, label, daily, row))));
  plots.forEach((plot) => plot.redraw(false));
}

function labelColumn(day, label, daily, row) {
  const { terms = [], comments = [] } = report.days[`${day} ${byId("scope").value} ${label}`] ?? {};
  const [share, low, high] = ["", "_low", "_high"].map((end) => percent(daily[`${label}_share${end}`][row]));
  const column = element(
    "div",
    {},
    element("h3", {}, element("span", {}, `${say(label)} ${share} `), element("span", { className: "note" }, `${low}–${high}`)),
    ...terms.map(([term, now, before]) => element("span", { className: "term", title: say("term", { share: percent(now), baseline: percent(before) }) }, term)),
    ...comments.map(([likes, ...pieces]) =>
      element(
        "blockquote",
        {},
        ...pieces.map((piece, place) => (place % 2 ? element("mark", {}, piece) : piece)),
        likes > 1 ? element("span", { className: "note" }, ` · ${say("likes", { count: number(likes) })}`) : "",
      ),
    ),
    comments.length ? "" : element("p", { className: "note" }, say("no_comments")),
  );
  column.style.setProperty("--colour", SENTIMENTS[label]);
  return column;
}

// The first day with data from `day` on: a week or a month may start with an empty one.
function pickFrom(day) {
  const days = scope().series.day.sentiment.start;
  byId("day").value = byId("period").value === "day" ? day : (days.find((each) => each >= day) ?? days.at(-1));
  drawDay();
}

function step(forwards) {
  const days = scope().series.day.sentiment.start;
  const now = byId("day").value;
  byId("day").value = (forwards ? days.find((day) => day > now) : days.findLast((day) => day < now)) ?? now;
  drawDay();
}

function show(place, day) {
  byId("scope").value = place;
  byId("day").value = day;
  drawCharts();
  drawDay();
  byId("said").scrollIntoView({ block: "nearest" });
}

function alertItem(alert) {
  const values = { label: say(alert.label), share: percent(alert.share), baseline: percent(alert.baseline_share), count: number(alert.scored) };
  const about = [alert.day, alert.source, alert.topic].filter(Boolean).join(" · ");
  const place = Math.max(0, report.scopes.findIndex((each) => each.topic === alert.topic));
  return element("li", {}, element("button", { onclick: () => show(place, alert.day) }, element("b", {}, `${about} `), say("alert", values)));
}

function start() {
  const daily = report.scopes[0].series.day.sentiment;
  if (!daily.start) return;
  const [first, last] = [daily.start[0], daily.start.at(-1)];
  const count = number(daily.scored.reduce((sum, each) => sum + each));
  document.querySelector("main").hidden = false;
  byId("summary").textContent = say("summary", { count, first, last, zone: report.timezone });
  byId("scope").append(...report.scopes.map((each, place) => new Option(each.topic || say("all"), place)));
  byId("alerts").append(...(report.alerts.length ? report.alerts.map(alertItem).reverse() : [element("li", { className: "note" }, say("no_alerts"))]));
  // Long or thin histories are noise by the day.
  const typical = daily.scored.toSorted((a, b) => a - b)[daily.scored.length >> 1];
  byId("period").value = daily.start.length > 1000 ? "month" : daily.start.length > (typical < 100 ? 60 : 400) ? "week" : "day";
  Object.assign(byId("day"), { min: first, max: last, value: report.alerts.findLast((alert) => !alert.topic)?.day ?? last, onchange: drawDay });
  byId("scope").onchange = () => (drawCharts(), drawDay());
  byId("period").onchange = drawCharts;
  byId("earlier").onclick = () => step(false);
  byId("later").onclick = () => step(true);
  addEventListener("resize", () => plots.forEach((plot) => plot.setSize({ width: plot.root.parentNode.clientWidth, height: plot.height })));
  drawCharts();
  drawDay();
}

start();
