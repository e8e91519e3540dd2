// Sorts the comparison table. Wrong code, and cells with no figure, stay last either way.
"use strict";
document.body.classList.add("interactive");

function button(text, action) {
  const made = Object.assign(document.createElement("button"), { type: "button", textContent: text });
  made.addEventListener("click", action);
  return made;
}

{
  const comparison = document.getElementById("comparison");
  const headings = [...comparison.tHead.rows[0].cells];
  const sortBy = (heading, column) => {
    const isNumber = heading.classList.contains("number");
    const current = heading.getAttribute("aria-sort");
    const descends = current ? current === "ascending" : isNumber;
    const rank = (row) => 2 * row.classList.contains("wrong") + (isNumber && !row.cells[column].dataset.key);
    const order = (a, b) =>
      isNumber ? a.dataset.key - b.dataset.key : a.textContent.localeCompare(b.textContent, "en", { numeric: true });
    const byColumn = (a, b) => rank(a) - rank(b) || (descends ? -1 : 1) * order(a.cells[column], b.cells[column]);
    const body = comparison.tBodies[0];
    body.append(...[...body.rows].sort(byColumn));
    headings.forEach((other) => other.removeAttribute("aria-sort"));
    heading.setAttribute("aria-sort", descends ? "descending" : "ascending");
  };
  headings.forEach((heading, column) => {
    const sorter = button(heading.firstChild.textContent, () => sortBy(heading, column));
    sorter.className = "sorts";
    heading.firstChild.replaceWith(sorter);
  });
}
