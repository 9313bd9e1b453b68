// Builds elements. Strings only ever become text nodes, so a document's markup stays text.

/** @typedef {Node | string | false | undefined} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {Child[]} children
 */
export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children.filter((child) => child !== false && child !== undefined));
  return made;
}

/**
 * A button that runs one of the page's commands.
 * @param {string} command
 * @param {string} label
 * @param {string} key
 */
export function commandButton(command, label, key) {
  const button = element("button", "", label, " ", element("kbd", "", key));
  button.dataset.command = command;
  return button;
}

/** @param {string} id */
export function byId(id) {
  const found = document.getElementById(id);
  if (!found) throw new Error(`The page has no element "${id}".`);
  return found;
}

/**
 * Scrolls a pane so that a rectangle of the window is in its middle, unless it is in view already.
 * @param {HTMLElement} pane
 * @param {DOMRect} target
 */
export function reveal(pane, target) {
  const view = pane.getBoundingClientRect();
  if (target.top < view.top || target.bottom > view.bottom) {
    pane.scrollTop += target.top - view.top - Math.max(0, view.height - target.height) / 2;
  }
  if (target.left < view.left || target.right > view.right) {
    pane.scrollLeft += target.left - view.left - Math.max(0, view.width - target.width) / 2;
  }
}

/**
 * @param {number} count
 * @param {string} noun
 */
export function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}
