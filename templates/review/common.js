// Talking to the server, meeting a colleague's change, and the bar that every page has.
const $ = (id) => document.getElementById(id);
const root = $("top").dataset.root;
const same = (one, other) => JSON.stringify(one) === JSON.stringify(other);
const parse = (html) => new DOMParser().parseFromString(html, "text/html");
let turn = Promise.resolve(), saving = 0, steps = {};
// Each page sets these: whether something typed is not saved, and how to take it off the screen.
let unsaved = () => false, discard = () => {};

function notify(text, bad = false) {
  $("notice").textContent = text;
  $("notice").className = bad ? "bad" : "";
}

// Acts run one after another, so that quick keys land on the answer that they were meant for.
// A failure or a conflict drops those already waiting: they were meant for what would have come next.
let interruptions = 0;
function inTurn(act) {
  const before = interruptions;
  turn = turn.then(() => before === interruptions && act()).catch((error) => {
    interruptions += 1;
    notify(error.message, true);
  }).then(() => offerSteps(steps));
}

async function ask(address, change) {
  const post = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(change) };
  const response = await fetch(address, change && post).catch(() => null);
  if (!response || response.status > 501) { // From 502 on, a proxy answers in the review's place.
    throw new Error("The review is not running, so this is not saved. Try again once it has been started.");
  }
  if (!response.ok && response.status !== 409) throw new Error(await response.text());
  return response;
}

// Saves `edits` to the form `shown`. Gives null if the marker chose to keep a colleague's change.
async function save(path, shown = {}, edits = {}) {
  saving += 1;
  try {
    for (let form = shown; ; ) {
      notify("Saving…");
      const response = await ask(`${root}/${path}`, { ...form, ...edits }), reply = await response.json();
      if (response.ok) return notify("Saved"), reply;
      if (!await appliesOver(reply)) return notify("Your change was dropped."), null;
      form = { ...form, ...reply.form, seen: shown.seen }; // What this marker left alone stays theirs.
    }
  } finally {
    saving -= 1;
  }
}

// Neither button has the focus, so that a key typed ahead decides nothing.
function appliesOver({ marker, lines }) {
  notify("Not saved", true);
  $("conflict-title").textContent = `This changed while you had it open${marker && ` (last by ${marker})`}`;
  $("conflict-lines").replaceChildren(...lines.map((textContent) => Object.assign(document.createElement("li"), { textContent })));
  $("conflict").returnValue = "";
  $("conflict").showModal();
  $("conflict").focus();
  return new Promise((decided, undecided) => {
    $("conflict").onclose = () => {
      interruptions += 1;
      const choice = $("conflict").returnValue;
      choice ? decided(choice === "apply-mine") : undecided(new Error("Not saved: this was changed meanwhile."));
    };
  });
}

// The fields of `now` that differ from `shown`. Points and rubric items make one score together.
function editsOf(shown, now) {
  const changed = Object.keys(now).filter((name) => !same(shown[name], now[name]));
  const score = ["points", "rubric"];
  if (score.some((name) => changed.includes(name))) changed.push(...score);
  return Object.fromEntries(changed.map((name) => [name, now[name]]));
}

function offerSteps(offered) {
  steps = offered;
  const label = unsaved() ? "what is not saved" : steps.undo?.label;
  $("undo").disabled = !label;
  $("undo").textContent = `Undo ${label ?? ""}`;
  $("redo").hidden = !steps.redo || unsaved();
  $("redo").textContent = `Redo ${steps.redo?.label}`;
}

// Never settles, so that no key acts on a page that is about to go.
function leave(go = () => location.reload()) {
  unsaved = () => false;
  go();
  return new Promise(() => {});
}

let showStep = () => leave();
async function undoOrRedo(act) {
  if (unsaved()) return act === "undo" && (discard(), notify("Undone"));
  if (!steps[act]) return;
  const { path, hash } = await save(`${act}/${steps[act].id}`).catch(async (error) => {
    steps = await (await ask(`${root}/steps`)).json();
    throw error;
  });
  if (decodeURI(location.pathname) !== path) return leave(() => location.assign(`${path}#${hash ?? ""}`));
  if (hash) history.replaceState(null, "", `#${hash}`);
  await showStep(hash);
  notify(act === "undo" ? "Undone" : "Redone");
}

const isTyping = (event) => event.target.matches("textarea, input:not([type=checkbox])");
const isPlainKey = (event) => !isTyping(event) && !event.ctrlKey && !event.metaKey && !event.altKey;

offerSteps(JSON.parse($("top").dataset.steps));
for (const id of ["keep-theirs", "apply-mine"]) $(id).addEventListener("click", () => $("conflict").close(id));
$("conflict").addEventListener("keydown", (event) => event.stopPropagation());
for (const act of ["undo", "redo"]) {
  // The field keeps the focus: leaving it would save the very entry that is to be undone.
  $(act).addEventListener("mousedown", (event) => event.preventDefault());
  $(act).addEventListener("click", () => inTurn(() => undoOrRedo(act)));
}
$("names").addEventListener("click", () => inTurn(async () => {
  if (unsaved()) throw new Error("Save or undo what you typed first.");
  await ask(`${root}/names`, {});
  await leave();
}));
addEventListener("input", () => setTimeout(() => offerSteps(steps)));
addEventListener("keydown", (event) => {
  const act = { u: "undo", U: "redo" }[event.key];
  if (act && isPlainKey(event)) inTurn(() => undoOrRedo(act));
});
addEventListener("beforeunload", (event) => (saving || unsaved()) && event.preventDefault());
