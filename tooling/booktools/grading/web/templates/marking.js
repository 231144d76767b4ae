// Autosave and keyboard shortcuts for the marking page.

const AUTOSAVE_DELAY = 300; // milliseconds without typing, after which an entry is saved

const PAGE_REGIONS = [
  "head",
  "header",
  ".students",
  "main",
  "#max-points",
  "#remarks",
  ".rubric",
];

const form = /** @type {HTMLFormElement} */ (document.getElementById("entry"));
const statusLine = /** @type {HTMLElement} */ (document.getElementById("saved"));
const conflictPanel = /** @type {HTMLElement} */ (document.getElementById("conflict"));
/** @type {HTMLInputElement} */
const mark = form.mark;
/** @type {HTMLTextAreaElement} */
const remark = form.remark;

/** The current student's link in the list. @type {HTMLElement} */
let studentLink;
/** The answer's digest, mark and remark, as last read from the gradebook. @type {string[]} */
let baseEntry;
/** The stored entry, if it was changed elsewhere after `baseEntry` was read. */
let conflictingEntry = /** @type {string[] | null} */ (null);
let savedFields = "";
/** Keys pressed while the next answer loads, and meant for it. @type {KeyboardEvent[]} */
const bufferedKeys = [];
let saveQueue = Promise.resolve(true);
let autosaveTimer = 0;
/** The Latin letter on the last key pressed in the mark field. */
let physicalLetter = "";

function isNavigating() {
  return form.ariaBusy === "true";
}

function serializeFields() {
  return JSON.stringify([mark.value, remark.value]);
}

/** @param {string} text @param {boolean} failed */
function showStatus(text, failed = false) {
  statusLine.textContent = text;
  statusLine.classList.toggle("failed", failed);
  conflictPanel.hidden = !(failed && conflictingEntry);
  return !failed;
}

async function postEntry() {
  const fields = serializeFields();
  if (fields === savedFields)
    return showStatus(statusLine.classList.contains("failed") ? "" : "Saved.");
  const body = JSON.stringify({
    mark: mark.value,
    remark: remark.value,
    seen: baseEntry,
  });
  try {
    const response = await fetch(form.dataset.url ?? "", { method: "POST", body });
    const isJson = response.headers.get("Content-Type") === "application/json";
    const reply = isJson ? await response.json() : { text: await response.text() };
    if (!response.ok) {
      conflictingEntry = reply.seen;
      return showStatus(`Not saved. ${reply.text}`, true);
    }
    [baseEntry, savedFields, conflictingEntry] = [reply.seen, fields, null];
    studentLink.dataset.status = reply.status;
    studentLink.children[1].textContent =
      reply.status === "done" ? baseEntry[1] : reply.status;
    return showStatus(`Saved. ${reply.text}`);
  } catch {
    return showStatus(
      "Not saved. The mark command has stopped. Copy your remark, and run it again.",
      true,
    );
  }
}

/** Serializes the requests. Resolves to whether the entry is saved. */
function saveEntry() {
  clearTimeout(autosaveTimer);
  saveQueue = saveQueue.then(postEntry);
  return saveQueue;
}

function initializeAnswer() {
  studentLink = /** @type {HTMLElement} */ (
    document.querySelector(".students [aria-current]")
  );
  [baseEntry, savedFields, conflictingEntry] = [
    JSON.parse(form.dataset.seen ?? ""),
    serializeFields(),
    null,
  ];
  studentLink.scrollIntoView({ block: "center" });
  mark.focus();
  mark.select();
}

/** Changes the page in place, since keys are lost while a new page loads.
 * @param {string} url */
async function loadAnswer(url) {
  const response = await fetch(url);
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  const entry = page.forms.namedItem("entry");
  if (!entry) throw new Error("That page has no answer to mark.");
  Object.assign(form.dataset, entry.dataset);
  mark.defaultValue = entry.mark.defaultValue;
  remark.defaultValue = entry.remark.defaultValue;
  form.reset();
  for (const selector of PAGE_REGIONS)
    document.querySelector(selector)?.replaceWith(page.querySelector(selector) ?? "");
  history.pushState(null, "", response.url);
  showStatus("");
  initializeAnswer();
}

/** @param {string | null | undefined} url */
async function navigateTo(url) {
  if (isNavigating()) return;
  form.ariaBusy = "true";
  try {
    if ((await saveEntry()) && url) await loadAnswer(url);
    else bufferedKeys.length = 0;
  } catch {
    return location.assign(url ?? "");
  }
  form.ariaBusy = null;
  while (bufferedKeys.length && !isNavigating())
    replayKey(bufferedKeys.splice(0, 1)[0]);
}

/** A synthetic key event runs the handlers, but has no default action.
 * @param {KeyboardEvent} event */
function replayKey({ key, code, shiftKey }) {
  const field = document.activeElement === remark ? remark : mark;
  const press = new KeyboardEvent("keydown", { key, code, shiftKey, cancelable: true });
  if (!field.dispatchEvent(press)) return;
  if (key === "Enter") submitEntry();
  else if (key === "Tab") (shiftKey ? mark : remark).focus();
  else if (key === "Backspace") document.execCommand("delete");
  else if (key.length === 1) document.execCommand("insertText", false, key);
}

/** A letter selects a remark only if it is the mark field's whole value, so that
 * prose typed there is rejected as an invalid mark. */
function findSelectedRemark() {
  if (!/^\p{L}$/u.test(mark.value)) return null;
  const letter = /[a-z]/i.test(mark.value) ? mark.value : physicalLetter;
  const selector = `#remarks [value="${letter.toLowerCase()}"]`;
  return letter ? form.querySelector(selector) : null;
}

function highlightSelectedRemark() {
  const button = findSelectedRemark();
  form.querySelector(".selected")?.classList.remove("selected");
  button?.classList.add("selected");
  button?.scrollIntoView({ block: "nearest" });
  return button;
}

/** @param {boolean} overwrite Whether to save the fields over `conflictingEntry`. */
function resolveConflict(overwrite) {
  if (!conflictingEntry) return;
  const ownValues = [mark.value, remark.value];
  [baseEntry, conflictingEntry] = [conflictingEntry, null];
  // Escape then restores the other entry.
  [, mark.defaultValue, remark.defaultValue] = baseEntry;
  form.reset();
  savedFields = serializeFields();
  mark.focus();
  if (!overwrite) return navigateTo(form.dataset.url);
  [mark.value, remark.value] = ownValues;
  saveEntry();
}

function submitEntry() {
  applyRemark(findSelectedRemark());
  const isManual =
    mark.value !== mark.defaultValue || studentLink.dataset.status === "no remark";
  const hasDeduction =
    Number.parseFloat(mark.value.replace(",", ".")) < Number(form.dataset.points);
  if (
    isManual &&
    hasDeduction &&
    !remark.value.trim() &&
    document.activeElement === mark
  ) {
    remark.focus();
    saveEntry();
  } else {
    navigateTo(form.dataset.next);
  }
}

/** @param {Element | null} button */
function applyRemark(button) {
  if (isNavigating() || !(button instanceof HTMLElement)) return;
  mark.value = button.dataset.mark ?? "";
  remark.value = button.dataset.remark ?? "";
  mark.focus();
  mark.select();
  highlightSelectedRemark();
  saveEntry();
}

// A key meant for the next student must not change this one's mark.
form.addEventListener(
  "keydown",
  (event) => {
    if (!isNavigating() || event.ctrlKey || event.metaKey || event.altKey) return;
    if (!event.repeat) bufferedKeys.push(event);
    event.preventDefault();
    event.stopPropagation();
  },
  { capture: true },
);
addEventListener("pageshow", () => {
  form.ariaBusy = null;
  bufferedKeys.length = 0;
});
addEventListener("popstate", () => location.reload());
form.addEventListener("input", () => {
  clearTimeout(autosaveTimer);
  if (highlightSelectedRemark()) {
    showStatus("Press Enter to apply the selected mark and remark.");
  } else {
    if (!conflictingEntry) showStatus("Saving…");
    autosaveTimer = setTimeout(saveEntry, AUTOSAVE_DELAY);
  }
});
form.overwrite.addEventListener("click", () => resolveConflict(true));
form.keep.addEventListener("click", () => resolveConflict(false));
form.addEventListener("submit", (event) => {
  event.preventDefault();
  submitEntry();
});
remark.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && !event.shiftKey && !event.isComposing) {
    event.preventDefault();
    submitEntry();
  }
});
mark.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  // Under a Korean keyboard, say, the physical key determines the letter.
  if (event.key !== "Enter") physicalLetter = /^Key(.)$/.exec(event.code)?.[1] ?? "";
  if (event.key === "ArrowUp") {
    navigateTo(studentLink.previousElementSibling?.getAttribute("href"));
  } else if (event.key === "ArrowDown") {
    navigateTo(studentLink.nextElementSibling?.getAttribute("href"));
  } else if (event.key === " ") {
    const answer = /** @type {HTMLElement} */ (document.querySelector("main"));
    answer.scrollBy(0, (event.shiftKey ? -0.8 : 0.8) * answer.clientHeight);
  } else if (event.key === "Escape" && conflictingEntry) {
    resolveConflict(false);
  } else if (event.key === "Escape") {
    form.reset();
    highlightSelectedRemark();
    saveEntry();
  } else {
    return;
  }
  event.preventDefault();
});
document.addEventListener("click", (event) => {
  const target = /** @type {Element} */ (event.target);
  applyRemark(target.closest("#remarks button"));
  const link = target.closest("a:not([target])");
  if (link && serializeFields() !== savedFields) {
    event.preventDefault();
    navigateTo(link.getAttribute("href"));
  }
});
addEventListener("beforeunload", (event) => {
  if (serializeFields() !== savedFields) {
    saveEntry();
    event.preventDefault();
  }
});

initializeAnswer();
