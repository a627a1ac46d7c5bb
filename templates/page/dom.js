// Makes elements. Children that are strings become text, so no story can write markup.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} [attributes]
 * @param {...Child} children
 */
export function h(tag, attributes = {}, ...children) {
  return build(document.createElement(tag), attributes, children);
}

/**
 * @template {keyof SVGElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} [attributes]
 * @param {...Child} children
 */
export function svg(tag, attributes = {}, ...children) {
  return build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/**
 * @template {Element} Made
 * @param {Made} element
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice(2), /** @type {EventListener} */ (value));
    else if (value !== undefined && value !== false) element.setAttribute(name, value === true ? "" : String(value));
  }
  append(element, children);
  return element;
}

/** @type {(parent: Element, child: Child) => void} */
export function append(parent, child) {
  if (Array.isArray(child)) for (const each of child) append(parent, each);
  else if (child) parent.append(child);
}

/** @type {(parent: Element, ...children: Child[]) => void} */
export function fill(parent, ...children) {
  parent.replaceChildren();
  append(parent, children);
}

/** @type {(label: Child, onclick: () => void, attributes?: Attributes) => HTMLButtonElement} */
export const button = (label, onclick, attributes = {}) =>
  h("button", { type: "button", class: "button", onclick, ...attributes }, label);

/** @type {(label: Child, isOn: boolean, change: (isOn: boolean) => void) => HTMLButtonElement} */
export function toggle(label, isOn, change) {
  const press = () => {
    isOn = !isOn;
    element.ariaPressed = String(isOn);
    change(isOn);
  };
  const element = button(label, press, { "aria-pressed": String(isOn) });
  return element;
}

/** @type {(label: string, value: string, change: (text: string) => void) => HTMLInputElement} */
export function searchBox(label, value, change) {
  const oninput = () => change(box.value);
  const box = h("input", { type: "search", "aria-label": label, placeholder: label, value, oninput });
  return box;
}

/** @type {(query: string) => (text: string) => boolean} */
export function matcher(query) {
  /** @type {(text: string) => string} */
  const plain = (text) => text.toLowerCase().replace(/[‘’]/g, "'").replace(/[“”]/g, '"');
  const words = plain(query).split(/\s+/).filter(Boolean);
  return (text) => {
    const searched = words.length ? plain(text) : "";
    return words.every((word) => searched.includes(word));
  };
}

/** @type {(text: string) => HTMLElement} */
export const spoken = (text) => h("span", { class: "spoken" }, text);

export const announcer = h("div", { class: "spoken", role: "status" });

/** Tells a screen reader of a change away from the focus. @param {string} text */
export function announce(text) {
  announcer.textContent = text;
}

/** @type {(name: string, text: string) => void} */
export function download(name, text) {
  const href = URL.createObjectURL(new Blob([text], { type: "application/json" }));
  h("a", { href, download: name }).click();
  URL.revokeObjectURL(href);
}
