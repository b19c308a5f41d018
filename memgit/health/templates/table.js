const [table, search, kind, order, shown, more] = ["entries", "search", "kind", "order", "shown", "more"].map(
  (id) => document.getElementById(id),
);
const folded = (text) => text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").toLowerCase();
const rows = [...table.tBodies[0].rows].map((row) => ({
  row,
  text: folded(row.cells[0].textContent),
  age: Number(row.dataset.age),
}));
const orders = { cited: () => 0, newest: (a, b) => a.age - b.age, oldest: (a, b) => b.age - a.age };
const page = Number(table.dataset.page);
let most = page;

function show(count) {
  most = count;
  const words = folded(search.value).split(/\s+/);
  const found = rows
    .filter(({ row, text }) => (!kind.value || row.className === kind.value) && words.every((w) => text.includes(w)))
    .sort(orders[order.value]);
  const body = document.createElement("tbody");
  for (const { row } of found.slice(0, most)) {
    row.hidden = false;
    body.append(row);
  }
  table.tBodies[0].replaceWith(body);
  shown.textContent = found.length
    ? `${body.rows.length.toLocaleString("en")} of ${found.length.toLocaleString("en")}`
    : "No entry matches.";
  more.hidden = found.length <= most;
}

for (const control of [search, kind, order]) control.addEventListener("input", () => show(page));
more.addEventListener("click", () => show(most * 4));
show(page);
