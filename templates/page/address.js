// Addresses: `#KIND/TARGET?OPTIONS`. docs/view.md lists them, and other programs rely on that.

/** In a report of several stories, the one that links stay in. */
let currentStory = "";

/** @param {string} name */
export function stayIn(name) {
  currentStory = name;
}

/** @type {(text: string) => string} */
const encode = (text) => encodeURIComponent(text.toWellFormed()).replace(/%(2F|3A|24)/g, decodeURIComponent);

/** @type {(kind: string, target?: string, options?: Route["options"]) => string} */
export function address(kind, target = "", options = {}) {
  const given = Object.entries({ story: currentStory, ...options }).filter(([, value]) => value);
  const query = given.map(([name, value]) => `${name}=${encode(value ?? "")}`).join("&");
  return `#${kind}${target && `/${encode(target)}`}${query && `?${query}`}`;
}

/** @type {(hash: string) => Route} */
export function parse(hash) {
  const [, kind = "", target = "", query] = /^#?([^/?]*)\/?([^?]*)\??(.*)$/s.exec(hash) ?? [];
  // Unlike decodeURIComponent, this takes a stray `%` as it stands.
  const decoded = new URLSearchParams(`t=${target.replace(/[+&]/g, encodeURIComponent)}`).get("t") ?? "";
  return { kind: kind || "findings", target: decoded, options: Object.fromEntries(new URLSearchParams(query)) };
}

/** Goes there without a step for Back to undo. @param {string} href */
export function replace(href) {
  history.replaceState(null, "", href);
  dispatchEvent(new HashChangeEvent("hashchange"));
}
