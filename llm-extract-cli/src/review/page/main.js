// Joins the keyboard and the mouse to the commands, and redraws the page after each.

import { byId, counted, element } from "./dom.js";
import { Evidence } from "./evidence.js";
import { drawFields } from "./fields.js";
import { asText, parseJson } from "./json.js";
import { downloadLabels, labelLines, leftOut, randomSample } from "./labels.js";
import { drawQueue, stateOf } from "./queue.js";
import { Review } from "./review.js";

/** @import { Data } from "./types.js" */

addEventListener("error", (event) => {
  byId("notices").append(element("p", "notice failed", `The page failed: ${event.message}`));
});

const review = new Review(/** @type {Data} */ (parseJson(byId("data").textContent)));
const evidence = new Evidence();
const sampleSize = /** @type {HTMLInputElement} */ (byId("sample-size"));

const COMMANDS = {
  confirm: () => review.confirm(),
  previousField: () => review.choose(review.cursor - 1),
  nextField: () => review.choose(review.cursor + 1),
  previousDocument: () => review.turn(-1),
  nextDocument: () => review.turn(1),
  accept: () => review.accept(),
  edit: () => review.edit(),
  apply: () => review.apply(/** @type {HTMLTextAreaElement} */ (byId("editor")).value),
  cancel,
  take,
  clear: () => review.clear(),
  addRow: () => review.addRow(),
  removeRow: () => review.removeRow(),
  undo: () => review.travel("undo"),
  redo: () => review.travel("redo"),
  reset: () => review.reset(),
  leastSure: () => review.deal(),
  random: askForSampleSize,
  save,
  help: () => /** @type {HTMLDialogElement} */ (byId("help")).showModal(),
};

/** @typedef {keyof typeof COMMANDS} Command */

/** @type {Record<string, Command | undefined>} */
const KEYS = {
  Enter: "confirm",
  ArrowUp: "previousField",
  k: "previousField",
  ArrowDown: "nextField",
  j: "nextField",
  ArrowLeft: "previousDocument",
  ArrowRight: "nextDocument",
  a: "accept",
  " ": "accept",
  e: "edit",
  F2: "edit",
  t: "take",
  x: "clear",
  Delete: "clear",
  Backspace: "clear",
  "+": "addRow",
  "=": "addRow",
  "-": "removeRow",
  u: "undo",
  "Control+z": "undo",
  y: "redo",
  "Control+y": "redo",
  "Control+Shift+z": "redo",
  l: "leastSure",
  r: "random",
  s: "save",
  "Control+s": "save",
  "?": "help",
};

/** Takes the words that are selected. If none are, starts selecting with the keyboard. */
function take() {
  const selected = review.picker?.span ?? evidence.selection();
  if (review.entry.kind !== "field") review.message = "Choose a field first.";
  else if (selected && selected[0] < selected[1]) review.take(selected);
  else review.pick(review.draft.notes[review.entry.key]?.span?.[0] ?? 0);
  getSelection()?.removeAllRanges();
}

function cancel() {
  review.cancel();
  getSelection()?.removeAllRanges();
}

function askForSampleSize() {
  const { data, place } = review.store;
  const most = data.randomOrder.length;
  if (most === 0) {
    review.message = "No document here can be in a random sample.";
    return;
  }
  Object.assign(sampleSize, { max: most, value: place.dealt || Math.min(most, 60) });
  /** @type {HTMLDialogElement} */ (byId("sample")).showModal();
  sampleSize.select();
}

function save() {
  const lines = labelLines(review.store);
  if (lines.length === 0) {
    review.message = "There is nothing to save yet. Press Enter to confirm a document.";
    return;
  }
  downloadLabels(lines);
  review.store.move({ isUnsaved: false });
  const random = randomSample(review.store).size;
  const sample = random > 0 ? `, of which ${random} from this run are a random sample` : "";
  review.message = `Saved ${counted(lines.length, "label")} as labels.jsonl${sample}.`;
  const open = leftOut(review.store);
  if (open.length > 0) {
    const others = open.length > 1 ? ` and ${counted(open.length - 1, "other document")}` : "";
    review.message += ` Your corrections to ${open[0].id}${others} are not in it: confirm, and save again.`;
  }
}

/** @param {() => void} action */
function perform(action) {
  review.message = "";
  action();
  draw();
}

/**
 * Leaving the editor applies what was typed, and the editor stays if that is refused. Leaving a list
 * of choices chooses nothing.
 * @param {() => void} action
 */
function afterEditor(action) {
  if (document.getElementById("editor") instanceof HTMLSelectElement) review.cancel();
  if (review.editing) COMMANDS.apply();
  if (!review.editing) action();
}

function draw() {
  const { item, store, draft, entries, picker } = review;
  const { state, name } = stateOf(item, review.work);
  byId("id").textContent = item.id;
  Object.assign(byId("state"), { className: `state ${state}`, textContent: name });

  // A doubt on the whole value has no entry to stand under.
  const keys = new Set(entries.map((entry) => entry.key));
  const homeless = Object.entries(draft.notes).filter(([key]) => !keys.has(key));
  const doubts = homeless.flatMap(([key, { reasons = [] }]) =>
    reasons.map((reason) => (key ? `${key.replace(/^\./, "")}: ${reason}` : reason)),
  );
  byId("notices").replaceChildren(
    ...item.notices.map((words) => element("p", `notice ${item.state}`, words)),
    ...doubts.map((words) => element("p", "notice", words)),
  );
  byId("not-kept").hidden = !store.isFailing;
  byId("message").textContent = picker
    ? "Arrows move by word or line, Shift extends, Enter takes, and Esc cancels."
    : review.message;

  drawQueue(review);
  drawFields(review);
  drawEvidence();
  offerSelection();
}

function drawEvidence() {
  const { item, draft, entry, picker, editing } = review;
  const span = editing?.span ?? draft.notes[entry.key]?.span;
  evidence.show(item);
  const alike = span || entry.kind !== "field" ? [] : evidence.occurrences(asText(entry.value));
  evidence.mark(
    "other-fields",
    Object.values(draft.notes).flatMap((note) => (note.span ? [note.span] : [])),
  );
  evidence.mark("same-text", alike);
  evidence.mark("evidence", span && !picker ? [span] : []);
  evidence.mark("picking", picker ? [picker.span] : []);
  evidence.goTo(picker?.span ?? span ?? alike.at(0));
}

function offerSelection() {
  const [start, end] = review.picker?.span ?? evidence.selection() ?? [0, 0];
  byId("offer").hidden = start === end || review.entry.kind !== "field";
  byId("offer-field").textContent = review.entry.name;
}

/**
 * The command that a key gives, which depends on what has the focus.
 * @param {KeyboardEvent} event
 * @returns {(() => void) | undefined}
 */
function actionFor({ key, ctrlKey, metaKey, altKey, shiftKey, isComposing, target }) {
  if (altKey || isComposing || document.querySelector("dialog[open]")) return undefined;
  if (target instanceof HTMLButtonElement && (key === "Enter" || key === " ")) return undefined;
  if (key === "Escape") return COMMANDS.cancel;

  const modifiers = ctrlKey || metaKey ? `Control+${shiftKey ? "Shift+" : ""}` : "";
  const command = KEYS[modifiers + (key.length === 1 ? key.toLowerCase() : key)];
  const { editing, picker } = review;
  if (editing) return key === "Enter" && !shiftKey ? COMMANDS.apply : undefined;
  if (command === "confirm" && !byId("offer").hidden) return take;
  if (picker && /^(Arrow|Home|End)/.test(key)) return () => picker.move(key, shiftKey);
  return command && COMMANDS[command];
}

addEventListener("keydown", (event) => {
  const action = actionFor(event);
  if (!action) return;
  event.preventDefault();
  // A key that is held down must not confirm documents that nobody has seen.
  if (!event.repeat || event.key !== "Enter") perform(action);
});

/**
 * @param {Event} event
 * @param {string} name
 */
function clickedData({ target }, name) {
  return target instanceof Element
    ? target.closest(`[data-${name}]`)?.getAttribute(`data-${name}`)
    : null;
}

addEventListener("click", (event) => {
  const command = /** @type {Command | undefined} */ (clickedData(event, "command"));
  const [item, entry] = [clickedData(event, "item"), clickedData(event, "entry")];
  const isOnValue = event.target instanceof Element && event.target.matches(".field .value");
  if (command === "apply" || command === "cancel" || command === "take") perform(COMMANDS[command]);
  else if (command) perform(() => afterEditor(COMMANDS[command]));
  else if (item) perform(() => afterEditor(() => review.open(Number(item))));
  else if (entry && Number(entry) !== review.cursor)
    perform(() => afterEditor(() => review.choose(Number(entry))));
  else if (event.target instanceof HTMLOptionElement) perform(COMMANDS.apply);
  else if (isOnValue && !review.editing) perform(COMMANDS.edit);
});

// A press on a button would otherwise drop the selection that the button is about to use.
addEventListener("mousedown", (event) => {
  if (clickedData(event, "command")) event.preventDefault();
});
byId("text").addEventListener("mousedown", () => {
  review.picker = undefined;
  evidence.mark("picking", []);
});
document.addEventListener("selectionchange", offerSelection);

byId("sample").addEventListener("submit", (event) => {
  event.preventDefault();
  /** @type {HTMLDialogElement} */ (byId("sample")).close();
  perform(() => review.deal(sampleSize.valueAsNumber));
});
byId("forget").addEventListener("click", () => {
  if (
    !confirm("Remove all corrections to these documents from this browser? That cannot be undone.")
  )
    return;
  review.store.forget();
  location.reload();
});
// The same page may be open in another tab.
addEventListener("storage", ({ key }) => {
  if (review.store.reread(key) === review.store.place.current) perform(() => review.refresh());
  else drawQueue(review);
});
addEventListener("beforeunload", (event) => {
  if (review.store.isFailing && review.store.place.isUnsaved) event.preventDefault();
});

byId("banners").prepend(...review.store.data.notices.map((words) => element("p", "banner", words)));
draw();
