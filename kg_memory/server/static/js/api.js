// Calls to the server, and the token that they carry.

const KEY = "kg-memory.login";

export class Refusal extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

let login = JSON.parse(localStorage.getItem(KEY));

/** `{token, user, reason}`, or null to sign out. */
export function signIn(next) {
  login = next;
  if (next) localStorage.setItem(KEY, JSON.stringify(next));
  else localStorage.removeItem(KEY);
}

export const signedIn = () => Boolean(login);

/** Takes the token out of a sign-in link, so that an address copied from the page holds none. */
export function signInFromLink() {
  const address = new URLSearchParams(location.hash.slice(1));
  if (!address.has("token")) return false;
  signIn({ token: address.get("token").replace(/[^!-~]/g, "") });
  address.delete("token");
  history.replaceState(null, "", `#${address}`);
  return true;
}

async function call(method, path, { body, query } = {}) {
  const given = Object.entries({ ...query, user_id: login?.user, reason: login?.reason }).filter(([, value]) => value);
  let response;
  try {
    response = await fetch(`${path}?${new URLSearchParams(given)}`, {
      method,
      headers: { Authorization: `Bearer ${login?.token}`, ...(body && { "Content-Type": "application/json" }) },
      body: body && JSON.stringify(body),
    });
  } catch {
    throw new Refusal(0, "The server does not answer. Is kg-memory serve still running?");
  }
  const reply = response.headers.get("Content-Type")?.includes("json") && response.status !== 204 && await response.json();
  if (!response.ok) throw new Refusal(response.status, reply?.error?.message ?? `The server said ${response.status}.`);
  return reply;
}

const factPath = (id) => `facts/${encodeURIComponent(id)}`;

export const api = {
  scene: (body) => call("POST", "browse/scene", { body }),
  find: (text) => call("POST", "browse/find", { body: { text } }),
  relations: () => call("GET", "browse/relations"),
  proposals: () => call("GET", "browse/proposals"),
  dossier: (id, known) => call("GET", `browse/${factPath(id)}`, { query: { known_at: known } }),
  ask: (question, when) => call("POST", "v1/ask", { body: { question, ...when } }),
  recall: (query, when) => call("POST", "v1/recall", { body: { query, ...when } }),
  tell: (messages) => call("POST", "v1/episodes", { body: { messages } }),
  update: (id, text, correction) => call("POST", `v1/${factPath(id)}/update`, { body: { text, correction } }),
  hide: (id) => call("POST", `v1/${factPath(id)}/hide`),
  restore: (id) => call("POST", `v1/${factPath(id)}/restore`),
  approve: (id) => call("POST", `v1/${factPath(id)}/approve`),
  forget: (id) => call("DELETE", `v1/${factPath(id)}`),
};

/** Runs one job at a time. Calls that come meanwhile make it run once more, and all wait for that run. */
export function coalesced(job) {
  let running, again;
  return () => {
    again = true;
    return (running ??= (async () => {
      try {
        while (again) {
          again = false;
          await job();
        }
      } finally {
        running = null;
      }
    })());
  };
}
