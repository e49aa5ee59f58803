// A task's accuracy over time.
import { call } from "./api.js";
import { chart } from "./chart.js";
import { fill, h } from "./dom.js";
import { moment } from "./wording.js";

const TITLES = { audited: "F1 on random traffic", uploaded: "F1 of the suggestions for uploaded documents" };

/** Each document was scored before it was learned. A curve without points is left out, unless all are. */
export function accuracyCharts(kinds = Object.keys(TITLES)) {
  const about = ({ documents, reviewed }) => `over the latest ${documents} of ${reviewed.toLocaleString("en")} reviewed`;
  const write = (f1) => f1?.toFixed(0) ?? "–";
  const element = h(".charts");
  let wanted;

  async function load({ task, corrections, held }) {
    const asked = JSON.stringify([task, corrections, held.length]);
    if (wanted === (wanted = asked)) return;
    const curves = await call(`models/${encodeURIComponent(task)}/accuracy`).catch((error) => {
      wanted = null;
      throw error;
    });
    if (asked !== wanted) return;
    const measured = kinds.filter((kind) => curves[kind].length);
    fill(element, (measured.length ? measured : [kinds[0]]).map((kind) => {
      const made = chart({ title: TITLES[kind], lines: ["f1"], write, ceiling: 100, when: moment, about, shortest: 1000 });
      made.draw(curves[kind]);
      return made.element;
    }));
  }

  return { element, load };
}
