// A PDF's pages, with fields marked on them. The server keeps no file, so it is sent with each request for pictures.
import { call } from "./api.js";
import { fill, h } from "./dom.js";
import { button, choice } from "./widgets.js";

const AT_ONCE = 4;
const [MIN_WIDTH, MAX_WIDTH] = [1000, 2400];
const ZOOMS = [1, 1.5, 2];
const ruler = new OffscreenCanvas(1, 1).getContext("2d");
ruler.font = '100px "Times New Roman", Times, "Liberation Serif", serif';
ruler.fontKerning = "none";

/** The layout has a box for each stretch of a line. Where a field begins within one is estimated from its letters. */
function boxesOf({ start, end }, layout, characters) {
  let [at, after] = [0, layout.length];
  while (at < after) {
    const middle = (at + after) >> 1;
    if (layout[middle].end > start) after = middle;
    else at = middle + 1;
  }
  const boxes = [];
  for (; layout[at]?.start < end; at++) {
    const { page, box, ...stretch } = layout[at];
    if (!box) continue;
    const widthTo = (offset) => ruler.measureText(characters.slice(stretch.start, offset).join("")).width;
    const across = (offset) => box[0] + ((box[2] - box[0]) * widthTo(offset)) / (widthTo(stretch.end) || 1);
    const [left, right] = [start > stretch.start ? across(start) : box[0], end < stretch.end ? across(end) : box[2]];
    const last = boxes.at(-1);
    if (last?.page === page && box[1] < last.bottom - (box[3] - box[1]) / 2 && Math.abs(left - last.right) < 0.02) {
      Object.assign(last, { right, top: Math.min(last.top, box[1]), bottom: Math.max(last.bottom, box[3]) });
    } else boxes.push({ page, left, top: box[1], right, bottom: box[3] });
  }
  return boxes;
}

const placed = ({ left, top, right, bottom }) =>
  ({ "--left": left, "--top": top, "--width": right - left, "--height": bottom - top });

/** Fields have `start` and `end` in code points of their `document`, a `label` and a `hue`. */
export function pdfPages(file, documents, pick) {
  const texts = documents.map((each) => [each.text_layout ?? [], [...each.text]]);
  const boxesIn = (range) => boxesOf(range, ...texts[range.document]);
  const [pages, near, pictures] = [[], new Set(), new Map()];
  const [sheets, trouble] = [h(".sheets", { "aria-busy": "true" }), h("", { role: "status" })];
  const element = h(".pages", { tabindex: 0, role: "group", "aria-label": `Pages of ${file.name}` }, trouble, sheets);
  const zooms = h(".zooms");
  let [marks, selection, isFetching] = [new Map(), [], false];

  // Only pages near the window hold a bitmap and marks, so a thesis costs as little as a letter.
  const watcher = new IntersectionObserver((entries) => {
    for (const { target, isIntersecting } of entries) {
      const number = Number(target.dataset.page);
      near[isIntersecting ? "add" : "delete"](number);
      paint(number);
      markPage(number);
    }
    fetchPictures();
  }, { root: element, rootMargin: "100% 0px" });

  async function fetchPictures() {
    const wanted = (pages.length ? [...near] : [1]).filter((number) => !pictures.has(number)).slice(0, AT_ONCE);
    if (isFetching || !wanted.length) return;
    isFetching = true;
    const width = Math.min(MAX_WIDTH, Math.round(Math.max(element.clientWidth * ZOOMS.at(-1) * devicePixelRatio, MIN_WIDTH)));
    const drawn = await call(`pages?width=${width}&page=${wanted.join("&page=")}`, file).catch((error) => error);
    [isFetching, sheets.ariaBusy] = [false, "false"];
    if (drawn instanceof Error) {
      return fill(trouble, h(".notice.bad", h("span", drawn.message), button("Try again", fetchPictures)));
    }
    fill(trouble);
    wanted.forEach((number, n) => {
      pictures.set(number, new Blob([Uint8Array.from(atob(drawn.pictures[n]), (each) => each.charCodeAt(0))]));
    });
    if (!pages.length) lay(drawn.sizes);
    wanted.forEach(paint);
    fetchPictures();
  }

  function lay(sizes) {
    pages.push(...sizes.map(([width, height], n) => h(".page", {
      "--ratio": width / height, "data-page": n + 1, role: "img", "aria-label": `Page ${n + 1} of ${sizes.length}`,
    }, h("canvas", { width: 0 }), h(".marks"))));
    fill(sheets, pages);
    for (const page of pages) watcher.observe(page);
    reveal(selection[0] ?? texts[0][0].map(({ page }) => ({ page, top: 0 }))[0]);
  }

  async function paint(number) {
    const canvas = pages[number - 1].firstChild;
    const bitmap = near.has(number) && pictures.has(number) && (await createImageBitmap(pictures.get(number)));
    Object.assign(canvas, { width: bitmap.width ?? 0, height: bitmap.height ?? 0 });
    if (!bitmap) return;
    canvas.getContext("2d").drawImage(bitmap, 0, 0);
    bitmap.close();
  }

  function markPage(number) {
    fill(pages[number - 1].lastChild, near.has(number) && [
      (marks.get(number) ?? []).map(({ field, ...box }) => h(".box", {
        ...placed(box), "--hue": field.hue, "data-label": field.label, title: field.label,
        onclick: (event) => pick(field, event.detail > 1),
      })),
      selection.filter((box) => box.page === number).map((box) => h(".box.chosen", placed(box))),
    ]);
  }

  /** Scrolls the pages alone, and only if the selection is out of sight. */
  function reveal(box) {
    const page = pages[box?.page - 1];
    const top = page && page.offsetTop + box.top * page.offsetHeight - element.scrollTop;
    if (top < 0 || top > element.clientHeight - 40) element.scrollTop += top - element.clientHeight / 3;
    const left = page && page.offsetLeft + box.left * page.offsetWidth - element.scrollLeft;
    if (left < 0 || left > element.clientWidth / 2) element.scrollLeft += left - 40;
  }

  function zoom(factor) {
    const share = element.scrollTop / (element.scrollHeight || 1);
    sheets.style.setProperty("--zoom", factor);
    element.scrollTop = share * element.scrollHeight;
    reveal(selection[0]);
    fill(zooms, choice("Zoom", ZOOMS, factor, zoom, (each) => `${100 * each}%`));
  }

  zoom(1);
  fetchPictures();
  return {
    element: h(".viewer", zooms, element),
    mark(fields) {
      const boxes = fields.flatMap((field) => boxesIn(field).map((box) => ({ ...box, field })));
      marks = Map.groupBy(boxes, (box) => box.page);
      near.forEach(markPage);
    },
    select(range) {
      selection = boxesIn(range);
      near.forEach(markPage);
      reveal(selection[0]);
    },
  };
}
