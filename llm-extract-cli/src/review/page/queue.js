// Draws the list of documents, and the progress through it.

import { byId, counted, element } from "./dom.js";
import { randomSample } from "./labels.js";

/** @import { Review } from "./review.js" */
/** @import { Item, Work } from "./types.js" */

const STATE_NAMES = {
  failed: "Failed",
  changed: "Text changed",
  doubted: "Has doubts",
  clear: "No doubt",
  labelled: "Reopened",
  confirmed: "Confirmed",
};

/**
 * @param {Item} item
 * @param {Work} work
 */
export function stateOf(item, work) {
  const state = work.confirmed ? "confirmed" : item.state;
  return { state, name: STATE_NAMES[state] };
}

/** @param {Review} review */
export function drawQueue({ store, queue }) {
  const list = byId("queue");
  const order = `${String(store.place.isRandom)} ${queue.length}`;
  if (list.dataset.order !== order) {
    list.dataset.order = order;
    list.replaceChildren(...queue.map((index) => queueLine(store.data.items[index], index)));
  }
  for (const [position, line] of Array.from(list.children).entries()) {
    const index = queue[position];
    const { state, name } = stateOf(store.data.items[index], store.works[index]);
    const className = index === store.place.current ? `${state} current` : state;
    if (line.className === className) continue;
    line.className = className;
    line.setAttribute("title", `${store.data.items[index].id}: ${name}`);
  }
  list.querySelector(".current")?.scrollIntoView({ block: "nearest" });

  const confirmed = queue.filter((index) => store.works[index].confirmed).length;
  Object.assign(byId("progress"), { max: queue.length, value: confirmed });
  byId("count").textContent = `${confirmed} of ${queue.length} confirmed`;
  byId("least-sure").ariaPressed = String(!store.place.isRandom);
  byId("random").ariaPressed = String(store.place.isRandom);
  byId("save").classList.toggle("due", store.place.isUnsaved);

  const sample = randomSample(store).size;
  byId("skipped").hidden = !store.place.isRandom || sample >= confirmed;
  byId("skipped").textContent =
    `Only the first ${counted(sample, "document")} of the sample will be saved as random, ` +
    "until you confirm the one that was skipped.";
}

/**
 * @param {Item} item
 * @param {number} index
 */
function queueLine({ id }, index) {
  const line = element("li", "", element("span", "", element("bdi", "", id)));
  line.dataset.item = String(index);
  return line;
}
