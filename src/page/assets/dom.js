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
 * Replaces an element's content. If the focus was inside, it moves to the new element with the same id.
 * @param {HTMLElement} element
 * @param {string | Node[]} content Markup from the server, or nodes.
 */
export function refill(element, content) {
  const focused = element.contains(document.activeElement) ? document.activeElement?.id : "";
  if (typeof content === "string") element.innerHTML = content;
  else element.replaceChildren(...content);
  if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
}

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
