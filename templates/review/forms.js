// Forms that are saved when they are submitted or left, and then shown as the server has them.
// `data-shown` holds the fields as they were saved. A refusal stays beside its form until mended.
const forms = () => [...document.querySelectorAll("form[data-to]")];
const shownIn = (form) => JSON.parse(form.dataset.shown);
const isEdited = (form) => !same(editsOf(shownIn(form), typedIn(form)), {});
unsaved = () => forms().some(isEdited);
discard = () => forms().filter(isEdited).forEach((form) => (form.reset(), complain(form, "")));

function typedIn(form) {
  const data = new FormData(form), fields = Object.fromEntries(data);
  if ("rubric" in shownIn(form)) fields.rubric = data.getAll("rubric").map(Number);
  return fields;
}

function complain(form, problem) {
  form.querySelector(".problem").textContent = problem;
  const count = document.querySelectorAll(".problem:not(:empty)").length;
  if (count) notify(`${count} not saved: see the red ${count > 1 ? "lines" : "line"}`, true);
}

async function submit(id) {
  const form = $(id), shown = shownIn(form), reason = form.elements.reason;
  if (reason && !reason.value && form.elements.points.value) reason.value = $("paper-reason").value;
  const sent = typedIn(form);
  let reply;
  try {
    reply = await save(form.dataset.to, shown, editsOf(shown, sent));
  } catch (error) {
    return complain(form, error.message);
  }
  complain(form, "");
  if (reply) form.dataset.shown = JSON.stringify({ ...shown, ...sent, revision: reply.form.revision });
  const page = parse(await (await ask(location.href)).text()), fresh = page.getElementById(id);
  steps = JSON.parse(page.getElementById("top").dataset.steps);
  for (const old of document.querySelectorAll("[data-live]")) old.replaceWith(page.getElementById(old.id));
  if (!fresh || !same(typedIn(form), sent)) return;
  const focused = [...form.elements].indexOf(document.activeElement);
  form.replaceWith(fresh);
  fresh.elements[focused]?.focus();
}

addEventListener("submit", (event) => {
  event.preventDefault();
  inTurn(() => submit(event.target.id));
});
addEventListener("focusout", ({ target: { form }, relatedTarget }) => {
  if (!form || form.contains(relatedTarget) || $("conflict").open) return;
  inTurn(() => isEdited($(form.id)) && submit(form.id));
});
addEventListener("change", ({ target }) => {
  if (target.name === "rubric") target.form.elements.points.value = ""; // They would hide the item.
  if (target.id !== "paper-reason" || !target.value) return;
  for (const { id, elements } of forms()) {
    if (elements.reason && !elements.reason.value && elements.points.value) inTurn(() => submit(id));
  }
});
addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) event.target.form?.requestSubmit();
});
