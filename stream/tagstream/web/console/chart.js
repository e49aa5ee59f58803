// A line chart over time. The lines stretch with the card; the labels are HTML, so they do not.
import { fill, h, svg } from "./dom.js";
import { clock } from "./wording.js";

const SHORTEST_MS = 60_000;

/** The least of 1, 2, 4, 6, 8 or 10 times a power of ten that is at least `value`. */
function roundUp(value) {
  const power = 10 ** Math.floor(Math.log10(value));
  return power * [1, 2, 4, 6, 8, 10].find((step) => step * power >= value);
}

/**
 * `lines` are keys of a point; the first is the one in the headline. A null leaves a gap.
 * `when` writes a time, and `about` says more of a point.
 */
export function chart({ title, lines, write, ceiling, floor = 1, when = clock, about, shortest = SHORTEST_MS }) {
  const [headline, note, body] = [h("strong"), h("span.hint"), h("")];
  const element = h("section.card.chart", { "aria-label": title }, h("h2", title), h("p", headline, note), body);

  function draw(points, unit, problem) {
    const known = points.filter((point) => point[lines[0]] != null);
    const read = (point, time) => {
      fill(headline, write(point?.[lines[0]]));
      fill(note, unit, point && about?.(point), point && lines[1] && `; 95% within ${write(point[lines[1]])}`, time && ` at ${time}`);
    };
    const latest = problem ? null : known.at(-1);
    const readLatest = () => read(latest, latest && latest !== points.at(-1) && when(latest.timestamp));
    readLatest();
    if (problem || !known.length) {
      return fill(body, problem ? h(".blank.problem", problem) : h(".blank", "Nothing measured yet"));
    }
    const end = points.at(-1).timestamp;
    const span = Math.max(end - points[0].timestamp, shortest);
    const top = ceiling ?? roundUp(Math.max(floor, ...known.flatMap((point) => lines.map((key) => point[key]))));
    const x = (point) => 100 - (100 * (end - point.timestamp)) / span;
    const path = (key) => points.map((point, n) => point[key] == null ? ""
      : `${points[n - 1]?.[key] == null ? "M" : "L"}${x(point)} ${100 - (100 * point[key]) / top}h0`).join("");
    const onpointermove = ({ offsetX, currentTarget }) => {
      const distance = (point) => Math.abs(x(point) - (100 * offsetX) / currentTarget.clientWidth);
      const nearest = known.reduce((best, point) => (distance(point) < distance(best) ? point : best));
      read(nearest, when(nearest.timestamp));
    };
    fill(body, h(".plot",
      h(".scale", [top, top / 2, 0].map((value) => h("span", write(value)))),
      svg("svg", { viewBox: "0 0 100 100", preserveAspectRatio: "none", "aria-hidden": "true", onpointermove, onpointerleave: readLatest },
        svg("path", { class: "grid", d: "M0 0H100M0 50H100M0 100H100" }),
        lines.map((key, n) => svg("path", { class: n ? "second" : "first", d: path(key) })).reverse()),
      h(".times", h("span", when(end - span)), h("span", when(end)))));
  }

  return { element, draw };
}
