import { call, poll } from "./api.js";
import { chart } from "./chart.js";
import { fill, h } from "./dom.js";
import { badge, card, choice, empty, heading, notices, table } from "./widgets.js";
import { clock, count, duration, number, percent, spaced } from "./wording.js";

const REFRESH_MS = 3000;
const VERSIONS = 3;
const NO_TRAINER = "No trainer is reading corrections. They wait in Kafka, and are lost if the topic’s retention ends first.";
const SOURCES = { cluster: "Kafka workers", server: "This server’s API" };

// `needs` names the cluster's measures without which the chart is unknown.
const CHARTS = [
  { title: "Throughput", lines: ["documents"], write: number, needs: ["tagged"], server: "documents a second" },
  { title: "Latency", lines: ["latency_median", "latency_p95"], write: duration, floor: 0.001, needs: ["tagged", "latency"],
    server: "median, with waiting", cluster: "median, topic to topic" },
  { title: "Lag", lines: ["lag"], write: number, floor: 2, needs: ["lag"],
    server: "documents unanswered, at most", cluster: "documents not yet committed" },
  { title: "Rejections", lines: ["rejections"], write: number, needs: ["rejected"], server: "messages a second" },
  { title: "Confidence", lines: ["confidence"], write: percent, ceiling: 1, needs: ["tagged"], server: "mean over fields" },
];

export function overviewView() {
  const [picker, rejections, accuracy, trouble, unread] = [h(""), h(""), h(""), notices(), notices()];
  const charts = CHARTS.map(chart);
  let [overview, source] = [null, null];

  function render(chosen = source ?? (overview.cluster ? "cluster" : "server")) {
    source = chosen;
    const { points, problems, rejections: recent } = overview[source];
    fill(picker, overview.cluster && choice("Traffic", Object.keys(SOURCES), source, render, (each) => SOURCES[each]));
    const why = (measure) => problems[measure] && `Cannot be read from Kafka. ${problems[measure]}`;
    CHARTS.forEach((about, n) => charts[n].draw(points, about[source] ?? about.server, about.needs.map(why).find(Boolean)));
    fill(rejections, why("rejected") ? empty("Unknown", why("rejected")) : rejectionsOf(recent));
  }

  // Only on a change, or a screen reader would say it at every refresh.
  function warn(noTrainer) {
    if (!noTrainer) unread.clear();
    else if (!unread.element.hasChildNodes()) unread.failed({ message: NO_TRAINER });
  }

  const refresh = () => Promise.all([
    call("overview").then((reply) => { overview = reply; render(); warn(reply.cluster?.trainers === 0); }),
    call("models").then((models) => fill(accuracy, accuracyOf(models))),
  ]).then(trouble.clear, trouble.failed);

  return {
    element: h(".view", heading("Overview", "Live traffic, for up to 15 minutes back.", picker), trouble.element, unread.element,
      h(".charts", charts.map((each) => each.element), h("section.card.chart", h("h2", "Audited F1 by model"), accuracy)),
      card("Recent rejections", null, rejections)),
    show: (signal) => poll(refresh, REFRESH_MS, signal),
  };
}

function rejectionsOf(recent) {
  if (!recent.length) return empty("No rejections", "A message or request that is refused appears here, with the reason.");
  return table(["Time", "Reason", "Detail", "Message"], recent.toReversed().map(({ timestamp, reason, detail, id, source }) =>
    [h("time", clock(timestamp)), badge(spaced(reason), "bad"), detail, h("code", [id, source].filter(Boolean).join(" at ") || "–")]));
}

function accuracyOf(models) {
  const tasks = Object.entries(models).filter(([, model]) => Object.keys(model.audited).length);
  if (!tasks.length) return h(".blank", h("span", h("a", { href: "#review" }, "Review"), " a few random documents to measure accuracy."));
  return tasks.map(([task, { audited, history, live }]) => {
    const age = (version) => history.findIndex((decision) => decision.model === version);
    const versions = Object.keys(audited).sort((a, b) => age(a) - age(b)).slice(-VERSIONS);
    return h(".accuracy", h("span.hint", task), versions.map((version) => h(".line",
      h("code", version.slice(0, 7)),
      h(version === live ? "span.meter" : "span.meter.past", { "--share": audited[version].f1 / 100 }),
      h("strong", audited[version].f1.toFixed(1)),
      h("span.hint", count(audited[version].documents, "doc"), version === live && ", live"))));
  });
}
