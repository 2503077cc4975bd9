// Mark the answers to one question, by keyboard. The server chooses which answer comes next.
const { task, max } = $("marking").dataset;
const boxes = () => [...document.querySelectorAll(".choice input")];
let current = null; // The answer on the screen, as the server last gave it.

const typed = () => ({
  points: $("points").value,
  comment: $("comment").value,
  rubric: boxes().filter((box) => box.checked).map((box) => Number(box.value)),
});
const edits = () => (current ? editsOf(current.form, typed()) : {});
unsaved = () => !same(edits(), {}) || rubricIsEdited();
discard = () => (same(edits(), {}) ? $("rubric").reset() : fill(current.form));

function fill(fields) {
  $("points").value = fields.points;
  $("comment").value = fields.comment;
  for (const box of boxes()) box.checked = fields.rubric.includes(Number(box.value));
}

// `kept` is what the marker has typed since, which stays in the fields.
function show(answer, kept = {}) {
  const sameWork = answer.handle === current?.handle && same(answer.form.seen, current.form.seen);
  const parts = [...parse(answer.html).body.children].filter(({ id }) => !sameWork || id !== "work");
  for (const old of [...$("answer").children]) if (!sameWork || old.id !== "work") old.remove();
  $("answer").prepend(...parts);
  showRubric(answer);
  fill({ ...answer.form, ...kept });
  current = answer;
  const { left, answers, with_colleagues: taken } = answer;
  $("score").value = answer.points === null ? "–" : Number(answer.points.toFixed(2));
  $("score").className = answer.state;
  $("position").textContent = `${answer.position} of ${answers}`;
  $("progress").style.width = `${(100 * (answers - left)) / answers}%`;
  $("left").textContent = left ? `${left} left to mark${taken ? `, ${taken} with colleagues` : ""}` : "All are marked.";
  steps = answer.steps;
  history.replaceState(null, "", `#${answer.handle}`);
  if (!sameWork) scrollTo(0, 0);
}

async function open(to, start = current.handle) {
  show(await (await ask(`${root}/open/${task}`, { to, start })).json());
}

// Gives false if a colleague's change came up, which the marker should see before moving on.
async function saveMark(evenIfSame = false) {
  if (!evenIfSame && same(edits(), {})) return true;
  const sent = typed(), before = interruptions;
  const answer = await save(`answer/${task}/${current.handle}`, current.form, edits());
  answer ? show(answer, editsOf(sent, typed())) : await open("stay");
  return before === interruptions;
}

function give(points) {
  $("points").value = points;
  return saveMark(current.state === "stale");
}

const move = async (to) => (await saveMark()) && open(to);
const acts = {
  j: () => move("next"),
  k: () => move("previous"),
  Enter: () => move("unmarked"),
  f: () => give(Number(max)),
  0: () => give(0),
  y: () => saveMark(current.state === "stale"),
};
Object.assign(acts, { ArrowRight: acts.j, ArrowLeft: acts.k });
for (let key = 1; key <= 9; key += 1) {
  acts[key] = () => {
    const box = boxes()[key - 1];
    if (!box) return;
    box.checked = !box.checked;
    return give("");
  };
}

// What is typed while the next answer loads would be wiped by it, so it waits in a spare field.
function edit(id) {
  const spare = Object.assign(document.createElement("textarea"), { className: "spare" });
  let then = () => $(id).focus();
  spare.addEventListener("keydown", (event) => {
    const finish = finishes(event, id);
    if (!finish) return;
    event.preventDefault();
    event.stopPropagation();
    then = () => {};
    spare.blur();
    inTurn(finish);
  });
  document.body.append(spare);
  spare.focus();
  inTurn(() => {
    const field = $(id);
    if (spare.value) field.value = field.id === "comment" ? field.value + spare.value : spare.value;
    then();
    if (!spare.value && field.id !== "comment" && document.activeElement === field) field.select();
  });
  turn.then(() => spare.remove());
}

function finishes(event, id) {
  if (event.key === "Escape") return saveMark;
  const done = id === "points" || (id === "comment" && (event.ctrlKey || event.metaKey));
  return event.key === "Enter" && done && acts.Enter;
}

addEventListener("keydown", (event) => {
  const field = { p: "points", c: "comment", r: "new-item" }[event.key];
  const finish = isTyping(event) && finishes(event, event.target.id);
  const activates = event.key === "Enter" && event.target.matches("a, button, summary");
  if (finish) {
    event.target.blur();
    inTurn(finish);
  } else if (!isPlainKey(event) || activates) return;
  else if (field) edit(field);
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

for (const field of [$("points"), $("comment")]) field.addEventListener("change", () => inTurn(saveMark));
// Typed points would hide what a rubric item does, so choosing one clears them.
addEventListener("change", (event) => event.target.matches(".choice input") && inTurn(() => give("")));

showStep = (handle) => open("stay", handle);
inTurn(() => open("stay", location.hash.slice(1)));
