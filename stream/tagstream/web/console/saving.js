// Sends drafts as corrections, so that none replaces work that its author has not seen.
import { call } from "./api.js";

/** Resolves to a receipt or an Error for each draft. One that met a newer correction has it as its `conflict`. */
export async function save(drafts) {
  const replies = await call("feedback", drafts.map((draft) => draft.feedback));
  return Promise.all(replies.map(async (reply, n) => {
    if (!reply.reason) return reply;
    if (reply.reason !== "conflict") return new Error(reply.detail);
    const { task, text } = drafts[n].item;
    drafts[n].conflict = (await call("feedback/standing", { task, text }).catch(() => null))?.standing;
    return new Error("It has been corrected since you opened it.");
  }));
}
