// Calls the HTTP API. Paths are relative, so a proxy may serve the console under any prefix.

const TOKEN = "tagstream.token";
const TIMEOUT_MS = 60_000;
const SLOWEST_BYTES_PER_MS = 250;

export const token = {
  get: () => sessionStorage.getItem(TOKEN),
  set: (secret) => sessionStorage.setItem(TOKEN, secret),
  forget: () => sessionStorage.removeItem(TOKEN),
};

/** A GET, or with a body a POST, of JSON or a file. Resolves to the reply's bytes; an error has a message fit to show. */
export async function fetchBlob(path, body, { headers } = {}) {
  const isRaw = body instanceof Blob || body instanceof FormData;
  let response, content;
  try {
    response = await fetch(`v1/${path}`, {
      method: body ? "POST" : "GET",
      body: isRaw ? body : body && JSON.stringify(body),
      headers: { ...headers, ...(!isRaw && { "Content-Type": "application/json" }), ...(token.get() && { Authorization: `Bearer ${token.get()}` }) },
      signal: AbortSignal.timeout(TIMEOUT_MS + (body?.size ?? 0) / SLOWEST_BYTES_PER_MS),
    });
    content = await response.blob();
  } catch {
    throw new Error("The server does not answer. Check that tagstream serve is running.");
  }
  if (response.ok) return content;
  if (response.status === 401) dispatchEvent(new Event("unauthorized"));
  const isJson = response.headers.get("Content-Type")?.includes("json");
  const message = isJson ? JSON.parse(await content.text()).detail : `The server answered ${response.status} ${response.statusText}.`;
  throw Object.assign(new Error(message), { status: response.status });
}

export const request = async (...details) => (await fetchBlob(...details)).text();

export const call = async (...details) => JSON.parse(await request(...details));

/** Undoes the correction that a receipt acknowledges: where there are items, that of each item. */
export const withdraw = (receipt) =>
  Promise.all((receipt.items ?? [receipt]).map((each) => call("feedback/withdraw", each)));

/** Runs `step` now, and again after each pause, while the page is visible and until `signal` aborts. */
export async function poll(step, milliseconds, signal) {
  while (!signal.aborted) {
    if (!document.hidden) await step();
    await new Promise((resolve) => {
      const pause = AbortSignal.timeout(milliseconds);
      pause.addEventListener("abort", resolve);
      document.addEventListener("visibilitychange", resolve, { signal: pause });
    });
  }
}
