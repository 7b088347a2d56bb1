// DOM helpers for finding and creating elements. Strings are inserted as text nodes: only the server's own markup is
// ever parsed as HTML.

/** @param {string} id */
export function byId(id) {
  return ofKind(id, HTMLElement);
}

/**
 * Finds an element by its id, and throws unless it is an instance of `kind`.
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} kind
 */
export function ofKind(id, kind) {
  const found = document.getElementById(id);
  if (found instanceof kind) return found;
  throw new Error(`the page has no #${id}`);
}

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {Partial<HTMLElementTagNameMap[K]>} properties
 * @param {(Node | string)[]} children
 */
export function make(tag, properties = {}, ...children) {
  const element = document.createElement(tag);
  Object.assign(element, properties);
  element.append(...children);
  return element;
}

/**
 * A button that looks like a link.
 * @param {string} text
 * @param {string} label What a screen reader says.
 * @param {() => void} onclick
 */
export function link(text, label, onclick) {
  return make("button", { type: "button", className: "link", ariaLabel: label, onclick }, text);
}

/**
 * Turns one of the server's messages into nodes: capitalises it, and puts what is between backticks in `<code>`.
 * @param {string} sentence
 */
export function prose(sentence) {
  const capital = /^[a-z]+ /.test(sentence) ? sentence[0].toUpperCase() + sentence.slice(1) : sentence;
  return capital.split("`").map((part, place) => (place % 2 ? make("code", {}, part) : part));
}

/**
 * Replaces an element's children. If the focus was among them, it moves to the new element with the same id.
 * @param {HTMLElement} element
 * @param {(Node | string)[]} children
 */
export function refill(element, children) {
  keepingTheFocus(element, () => element.replaceChildren(...children));
}

/**
 * Brings an element's content into line with the server's markup. It keeps the nodes that it can, so that a click under
 * way still lands and an opened section stays open.
 * @param {HTMLElement} element
 * @param {string} markup
 */
export function patch(element, markup) {
  keepingTheFocus(element, () => patchChildren(element, make("template", { innerHTML: markup }).content));
}

/** @param {ParentNode} parent @param {ParentNode} wanted */
function patchChildren(parent, wanted) {
  const [olds, news] = [[...parent.childNodes], [...wanted.childNodes]];
  olds.slice(news.length).forEach((old) => old.remove());
  news.forEach((fresh, place) => {
    const old = olds[place];
    if (!old) parent.append(fresh);
    else if (old.isEqualNode(fresh)) return;
    // A picture has nothing to click or to open, and replacing it is quicker than patching it.
    else if (old instanceof Element && old.role === "img") old.replaceWith(fresh);
    else if (old instanceof Element && fresh instanceof Element && old.tagName === fresh.tagName) {
      patchAttributes(old, fresh);
      patchChildren(old, fresh);
    } else old.replaceWith(fresh);
  });
}

/** @param {Element} element @param {Element} wanted */
function patchAttributes(element, wanted) {
  for (const name of new Set([...element.getAttributeNames(), ...wanted.getAttributeNames()])) {
    const value = wanted.getAttribute(name);
    if (name === "open" || element.getAttribute(name) === value) continue;
    if (value === null) element.removeAttribute(name);
    else element.setAttribute(name, value);
  }
}

/** @param {HTMLElement} element @param {() => void} change */
function keepingTheFocus(element, change) {
  const focused = element.contains(document.activeElement) ? document.activeElement?.id : "";
  change();
  if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
}

/**
 * A list of listeners, and the means to call them.
 * @template [T=void]
 */
export class Signal {
  /** @type {((value: T) => void)[]} */
  #listeners = [];

  /** @param {(value: T) => void} listener */
  listen(listener) {
    this.#listeners.push(listener);
  }

  /** @param {T} value */
  emit(value) {
    for (const listener of this.#listeners) listener(value);
  }
}

/** @param {string[]} items */
export const andList = (items) => new Intl.ListFormat("en-GB").format(items);

/**
 * @param {string} id
 * @param {() => void} act
 */
export function onSubmit(id, act) {
  byId(id).onsubmit = (event) => {
    event.preventDefault();
    act();
  };
}

/** @param {unknown} error */
export function messageOf(error) {
  return prose(error instanceof Error ? error.message : String(error));
}

/** @param {string} file @param {BlobPart} content */
export function download(file, content) {
  const href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  make("a", { href, download: file }).click();
  URL.revokeObjectURL(href);
}

/** A button for each of these files, by name, that downloads it. @param {Record<string, string>} files */
export function downloadButtons(files) {
  const button = (/** @type {string} */ file) =>
    make("button", { type: "button", value: file, onclick: () => download(file, files[file]) }, file);
  return Object.keys(files).map(button);
}
