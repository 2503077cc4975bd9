// Talking to the server, and the bar that every page has.
const $ = (id) => document.getElementById(id);
const root = $("top").dataset.root;
let turn = Promise.resolve(), saving = 0, lastStep = null, unsaved = () => false;

function notify(text, bad = false) {
  $("notice").textContent = text;
  $("notice").className = bad ? "bad" : "";
}

// Acts run one after another, so that quick keys land on the answer that they were meant for.
// One that fails drops those already waiting: they were meant for what would have come next.
let failures = 0;
function inTurn(act) {
  const before = failures;
  turn = turn.then(() => before === failures && act()).catch((error) => {
    failures += 1;
    notify(error.message, true);
  });
}

async function ask(address, options) {
  const response = await fetch(address, options).catch(() => {
    throw new Error("The review is not running, so nothing is saved. Start `grader review` again.");
  });
  if (!response.ok) throw new Error(await response.text());
  return response;
}

async function send(path, change = {}) {
  const headers = { "Content-Type": "application/json" };
  saving += 1;
  notify("Saving…");
  try {
    const response = await ask(`${root}/${path}`, { method: "POST", headers, body: JSON.stringify(change) });
    notify("Saved");
    return await response.json();
  } finally {
    saving -= 1;
  }
}

function offerUndo(step) {
  lastStep = step;
  $("undo").disabled = !step;
  $("undo").textContent = step ? `Undo ${step.summary}` : "Undo";
}

// Never settles, so that no key acts on a page that is about to go.
function reload() {
  unsaved = () => false;
  location.reload();
  return new Promise(() => {});
}

let afterUndo = reload;
async function undo() {
  if (!lastStep) return;
  const { path, hash } = await send(`undo/${lastStep.id}`);
  if (decodeURI(location.pathname) !== path) return location.assign(`${path}#${hash ?? ""}`);
  if (hash) history.replaceState(null, "", `#${hash}`);
  await (hash ? afterUndo(hash) : reload());
}

const isTyping = (event) => event.target.matches("textarea, input:not([type=checkbox])");
const isPlainKey = (event) => !isTyping(event) && !event.ctrlKey && !event.metaKey && !event.altKey;

offerUndo(JSON.parse($("undo").dataset.step));
$("undo").addEventListener("click", () => inTurn(undo));
$("names").addEventListener("click", () => inTurn(() => send("names").then(reload)));
addEventListener("keydown", (event) => event.key === "u" && isPlainKey(event) && inTurn(undo));
addEventListener("beforeunload", (event) => (saving || unsaved()) && event.preventDefault());
