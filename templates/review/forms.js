// Forms that are saved when they are submitted or left, and then shown as the server has them.
const edited = new Set();
unsaved = () => edited.size > 0;

async function submit(id) {
  const form = $(id), typed = () => Object.fromEntries(new FormData(form)), sent = typed();
  await send(form.dataset.to, { ...JSON.parse(form.dataset.fixed), ...sent });
  const page = new DOMParser().parseFromString(await (await ask(location.href)).text(), "text/html");
  offerUndo(JSON.parse(page.getElementById("undo").dataset.step));
  for (const old of document.querySelectorAll("[data-live]")) old.replaceWith(page.getElementById(old.id));
  if (JSON.stringify(typed()) !== JSON.stringify(sent)) return;
  edited.delete(id);
  const fresh = page.getElementById(id), focused = [...form.elements].indexOf(document.activeElement);
  if (fresh?.dataset.fixed !== form.dataset.fixed) return; // A regrade came in between.
  form.replaceWith(fresh);
  fresh.elements[focused]?.focus();
}

addEventListener("input", (event) => edited.add(event.target.form.id));
addEventListener("submit", (event) => {
  event.preventDefault();
  inTurn(() => submit(event.target.id));
});
addEventListener("focusout", ({ target: { form }, relatedTarget }) => {
  if (form && !form.contains(relatedTarget)) inTurn(() => edited.has(form.id) && submit(form.id));
});
addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) event.target.form?.requestSubmit();
});
