
// The question's rubric: it follows colleagues' changes, and all edits to it are saved together.
const changed = (input) => (input.type === "checkbox" ? input.checked !== input.defaultChecked : input.value !== input.defaultValue);
const rubricIsEdited = () => [...$("rubric").querySelectorAll("input")].some(changed);

function showRubric({ rubric, rubric_revision: revision }) {
  for (const id of rubricIsEdited() ? ["choices"] : ["choices", "rubric"]) {
    if ($(id).dataset.revision === revision) continue;
    const fresh = parse(rubric).getElementById(id);
    fresh.dataset.revision = revision;
    fresh.querySelector("details")?.toggleAttribute("open", Boolean($(id).querySelector("details[open]")));
    $(id).replaceWith(fresh);
  }
}

async function saveRubric() {
  await saveMark();
  const rows = [...$("rubric").querySelectorAll(".item")].map((row) => [row, ...row.querySelectorAll("input")]);
  const items = rows
    .filter(([, text, points]) => changed(text) || changed(points))
    .map(([row, text, points]) => ({ number: Number(row.dataset.number) || null, text: text.value, points: points.value }));
  const countsDown = $("down") && changed($("down")) ? $("down").checked : null;
  await save(`rubric/${task}`, { revision: $("rubric").dataset.revision }, { items, counts_down: countsDown });
  $("rubric").reset();
  document.activeElement.blur();
  await open("stay");
}

addEventListener("submit", (event) => {
  event.preventDefault();
  inTurn(saveRubric);
});
