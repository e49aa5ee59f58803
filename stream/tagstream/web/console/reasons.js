// Why a span is there.
import { call } from "./api.js";
import { h } from "./dom.js";
import { hueOf } from "./labels.js";
import { empty } from "./widgets.js";
import { percent, signed, spaced } from "./wording.js";
import { overlap } from "./words.js";

const SHOWN = 6;
const PLACES = { "-1": "previous ", 0: "", 1: "next " };

/** "shape@1" with "Xxx" reads "next shape Xxx". A feature of any other form is shown as it is named. */
function inWords(feature, content) {
  const [names, values] = [feature.split(" & "), content.split(" & ")];
  if (names.length !== values.length) return [`${feature} `, h("code", content)];
  return names.map((name, n) => {
    const [, attribute, distance] = name.match(/^(.*)@(-?\d+)$/) ?? [name, name, 0];
    const far = distance in PLACES ? "" : ` at ${signed(Number(distance), 0)}`;
    return [n > 0 && " · ", `${PLACES[distance] ?? ""}${spaced(attribute)}${far} `, values[n] && h("code", values[n])];
  });
}

export async function reasonsFor(result, span, labels) {
  // Where there are items, the one that holds the span is explained.
  const { task, start = 0, end } = result.items?.find((item) => overlap(item, span)) ?? result;
  const reply = await call("explain", { task, text_type: "plain", text: [...result.text].slice(start, end).join("") }).catch((error) => error);
  if (reply instanceof Error) return empty("No reasons to show", reply.message);
  const within = { start: span.start - start, end: span.end - start };
  const found = reply.explanations.find((each) => each.span.label === span.label && overlap(each.span, within));
  if (!found) return empty("No reasons to show", "The live model does not find this field. A correction put it there, or an earlier model.");

  const reasons = found.reasons.slice(0, SHOWN);
  const heaviest = Math.max(...reasons.map((reason) => Math.abs(reason.weight)));
  return h(".reasons",
    h("p", h("span.chip", { "--hue": hueOf(labels, span.label) }, span.label), ` ${percent(span.confidence)} confident`),
    h("ul", reasons.map(({ feature, content, at, weight, rule }) =>
      h("li", { title: `${feature}, let in by the rule: ${rule}` },
        h("span", h("strong", at), h("small", inWords(feature, content))),
        h(weight < 0 ? "span.meter.against" : "span.meter", { "--share": Math.abs(weight) / heaviest }),
        h("span.weight", signed(weight, 2))))),
    h("p.hint", "Each row is a feature of one word, with what it adds to the log-odds."));
}
