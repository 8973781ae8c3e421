const machine = document.querySelector("#machine");
const small = document.querySelector("#small");

function filter() {
  for (const row of document.querySelectorAll(".board tbody tr")) {
    const otherMachine = machine.value !== "" && row.dataset.machine !== machine.value;
    row.hidden = otherMachine || (small.checked && row.dataset.fits !== "yes");
  }
}

function sort(heading) {
  const table = heading.closest("table");
  const direction = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  for (const other of table.querySelectorAll("thead th")) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", direction === 1 ? "ascending" : "descending");
  const numeric = heading.classList.contains("number");
  const keyed = [...table.tBodies[0].rows].map((row) => [row.cells[heading.cellIndex].dataset.sort, row]);
  // What was not measured stays last, whichever way the rest goes.
  keyed.sort(([a], [b]) => (a === "") - (b === "") || direction * (numeric ? a - b : a.localeCompare(b)));
  table.tBodies[0].replaceChildren(...keyed.map(([, row]) => row));
}

machine.addEventListener("change", filter);
small.addEventListener("change", filter);
for (const heading of document.querySelectorAll(".board thead th")) {
  heading.addEventListener("click", () => sort(heading));
}
