// Mark the answers to one question, by keyboard.
const { task, max } = $("marking").dataset;
const queue = JSON.parse($("marking").dataset.queue).map(([handle, state]) => ({ handle, state }));
const boxes = [...document.querySelectorAll(".choice input")];
const find = (handle) => queue.findIndex((answer) => answer.handle === handle);
let at = 0, shown = null, saved = "";

const filled = () => ({
  ...shown,
  points: $("points").value,
  comment: $("comment").value,
  rubric: boxes.filter((box) => box.checked).map((box) => Number(box.value)),
});
unsaved = () => shown !== null && JSON.stringify(filled()) !== saved;

function showOutcome(answer) {
  queue[at].state = answer.state;
  const done = queue.filter(({ state }) => state === "marked").length;
  $("answer").innerHTML = answer.html;
  $("score").value = answer.points === null ? "–" : Number(answer.points.toFixed(2));
  $("score").className = answer.state;
  $("position").textContent = `${at + 1} of ${queue.length}`;
  $("progress").style.width = `${(100 * done) / queue.length}%`;
  $("left").textContent = done < queue.length ? `${queue.length - done} left to mark` : "All are marked.";
  offerUndo(answer.undo);
}

async function show(index) {
  const answer = await (await ask(`${root}/answer/${task}/${queue[index].handle}`)).json();
  at = index;
  shown = answer.form;
  $("points").value = shown.points;
  $("comment").value = shown.comment;
  for (const box of boxes) box.checked = shown.rubric.includes(Number(box.value));
  saved = JSON.stringify(filled());
  showOutcome(answer);
  history.replaceState(null, "", `#${queue[at].handle}`);
  scrollTo(0, 0);
}

async function save(evenIfSame = false) {
  if (!evenIfSame && !unsaved()) return;
  const form = filled();
  showOutcome(await send(`answer/${task}/${queue[at].handle}`, form));
  saved = JSON.stringify(form);
}

async function move(choose) {
  await save();
  await show(choose());
}

function nextUnmarked() {
  const later = queue.findIndex(({ state }, index) => index > at && state !== "marked");
  const any = later < 0 ? queue.findIndex(({ state }) => state !== "marked") : later;
  return any < 0 ? at : any;
}

function give(points) {
  $("points").value = points;
  return save(queue[at].state === "stale");
}

const acts = {
  j: () => move(() => Math.min(at + 1, queue.length - 1)),
  k: () => move(() => Math.max(at - 1, 0)),
  Enter: () => move(nextUnmarked),
  f: () => give(Number(max)),
  0: () => give(0),
  y: () => save(queue[at].state === "stale"),
};
Object.assign(acts, { ArrowRight: acts.j, ArrowLeft: acts.k });
boxes.slice(0, 9).forEach((box, index) => {
  acts[index + 1] = () => {
    box.checked = !box.checked;
    return give("");
  };
});

// What is typed while the next answer loads would be wiped by it, so it waits in a spare field.
function edit(field) {
  const spare = Object.assign(document.createElement("textarea"), { className: "spare" });
  let then = () => field.focus();
  spare.addEventListener("keydown", (event) => {
    const leave = leaves(event, field);
    if (!leave) return;
    event.preventDefault();
    event.stopPropagation();
    then = () => {};
    spare.blur();
    inTurn(leave);
  });
  document.body.append(spare);
  spare.focus();
  inTurn(() => {
    if (spare.value) field.value = field.id === "comment" ? field.value + spare.value : spare.value;
    then();
    if (!spare.value && field.id !== "comment" && document.activeElement === field) field.select();
  });
  turn.then(() => spare.remove());
}

function leaves(event, field) {
  if (event.key === "Escape") return save;
  const done = field.id === "points" || (field.id === "comment" && (event.ctrlKey || event.metaKey));
  return event.key === "Enter" && done && acts.Enter;
}

addEventListener("keydown", (event) => {
  const field = { p: "points", c: "comment", r: "new-item" }[event.key];
  const leave = isTyping(event) && leaves(event, event.target);
  const activates = event.key === "Enter" && event.target.matches("a, button, summary");
  if (leave) {
    event.target.blur();
    inTurn(leave);
  } else if (!isPlainKey(event) || activates) return;
  else if (field) edit($(field));
  else if (Object.hasOwn(acts, event.key)) inTurn(acts[event.key]);
  else return;
  event.preventDefault();
});

addEventListener("click", (event) => {
  const button = event.target.closest("[data-key]");
  if (!button) return;
  button.blur();
  inTurn(acts[button.dataset.key]);
});

for (const field of [$("points"), $("comment")]) field.addEventListener("change", () => inTurn(save));
// Typed points would hide what a rubric item does, so choosing one clears them.
for (const box of boxes) box.addEventListener("change", () => inTurn(() => give("")));

addEventListener("submit", (event) => {
  event.preventDefault();
  const item = { ...Object.fromEntries(new FormData(event.target)), number: Number(event.target.dataset.number) || null };
  inTurn(() => save().then(() => send(`rubric/${task}`, item)).then(reload));
});

afterUndo = (handle) => (find(handle) < 0 ? reload() : show(find(handle)).then(() => notify("Undone")));
const asked = find(location.hash.slice(1));
inTurn(() => show(asked >= 0 ? asked : Math.max(queue.findIndex(({ state }) => state !== "marked"), 0)));
