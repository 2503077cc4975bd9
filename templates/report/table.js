// Sort and search the table of students. Laying out thousands of rows is slow, so few show at first.
(() => {
  const table = document.getElementById("students");
  if (!table) return;
  const body = table.tBodies[0], rows = [...body.rows];
  const find = document.getElementById("find"), showAll = document.getElementById("show-all");
  const fold = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
  const label = new Map(rows.map((row) => [row, fold(`${row.cells[0].textContent} ${row.cells[1].textContent}`)]));
  const collator = new Intl.Collator(undefined, { numeric: true });
  let most = 250;

  function show() {
    const wanted = fold(find.value.trim());
    const found = rows.filter((row) => label.get(row).includes(wanted));
    body.replaceChildren(...found.slice(0, most));
    showAll.hidden = found.length <= most;
    showAll.textContent = `Show all ${found.length}`;
  }

  function sort(head) {
    const column = head.cellIndex, sign = head.ariaSort === "ascending" ? -1 : 1;
    const compare = column < 2 ? collator.compare : (a, b) => a - b;
    const value = new Map(rows.map((row) => [row, row.cells[column].textContent.trim()]));
    for (const other of head.parentNode.cells) other.ariaSort = null;
    head.ariaSort = sign > 0 ? "ascending" : "descending";
    rows.sort((one, other) => {
      const a = value.get(one), b = value.get(other);
      return !a - !b || sign * compare(a, b); // No grade is not a zero: it goes last either way.
    });
    show();
  }

  for (const head of table.tHead.rows[0].cells) head.addEventListener("click", () => sort(head));
  find.addEventListener("input", show);
  showAll.addEventListener("click", () => { most = Infinity; show(); });
  find.parentNode.hidden = false;
  show();
})();
