"use strict";

function sortBy(table, heading) {
  const numeric = heading.classList.contains("n");
  const was = heading.getAttribute("aria-sort");
  const descending = was ? was === "ascending" : numeric;
  for (const other of heading.parentNode.children) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", descending ? "descending" : "ascending");
  const collator = new Intl.Collator("en", { numeric: true });
  const rows = [...table.tBodies[0].rows].sort((first, second) => {
    const [a, b] = [first.cells[heading.cellIndex], second.cells[heading.cellIndex]];
    const order = numeric ? a.dataset.n - b.dataset.n : collator.compare(a.textContent, b.textContent);
    return descending ? -order : order;
  });
  table.tBodies[0].append(...rows);
}

function shorten(table) {
  const count = table.tBodies[0].rows.length;
  if (count <= 15) return;
  const button = document.createElement("button");
  button.className = "more";
  const toggle = () => {
    button.textContent = table.classList.toggle("short") ? `Show all ${count}` : "Show fewer";
  };
  button.addEventListener("click", toggle);
  toggle();
  table.parentNode.after(button);
}

for (const table of document.querySelectorAll("table")) {
  for (const heading of table.tHead.rows[0].cells) heading.addEventListener("click", () => sortBy(table, heading));
  shorten(table);
}

// The cursor shows one step in every chart, or none for -1.
function showStep(charts, step) {
  const times = charts.dataset.times.split("|");
  const percent = (100 * (step + 0.5)) / times.length;
  for (const cursor of charts.querySelectorAll(".cursor, .now")) {
    cursor.hidden = step < 0;
    cursor.style.left = `${percent}%`;
  }
  const now = charts.querySelector(".now");
  now.textContent = times[step] ?? "";
  // Centred under the cursor, the time would leave the page at the right.
  now.style.transform = `translateX(${-Math.max(percent, 50)}%)`;
  for (const key of charts.querySelectorAll(".key")) {
    key.querySelector("output").textContent = key.dataset.values.split("|")[step] ?? "";
  }
}

for (const plot of document.querySelectorAll(".plot")) {
  const charts = plot.closest("section");
  const steps = charts.dataset.times.split("|").length;
  const follow = (event) => {
    const box = plot.getBoundingClientRect();
    showStep(charts, Math.min(Math.floor((steps * (event.clientX - box.left)) / box.width), steps - 1));
  };
  plot.addEventListener("pointermove", follow);
  plot.addEventListener("pointerdown", follow);
  plot.addEventListener("pointerleave", (event) => event.pointerType === "mouse" && showStep(charts, -1));
}
