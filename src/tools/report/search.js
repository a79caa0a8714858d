"use strict";

const MOST_RESULTS = 200;

/** @returns {string[]} A line for each class and each compiled method. */
function readLines() {
  const methods = [...document.querySelectorAll(".method")].map(
    (method) => `${method.children[0].textContent}: ${(method.children[1].textContent || "").split("\n")[0]}`,
  );
  const classes = [...document.querySelectorAll(".source")].map((source) => {
    const loader = source.parentElement && source.parentElement.children[0].children[0].textContent;
    const origin = (source.children[0].textContent || "").replace(/ \(\d+\)$/, "");
    return (source.children[1].textContent || "").trim().split("\n").map((name) => `${name}, from ${origin}, loader ${loader}`);
  });
  return classes.flat().concat(methods);
}

/** @type {string[] | undefined} */
let lines;

/** @param {string} text */
function search(text) {
  const wanted = text.trim().toLowerCase();
  const matches = (/** @type {string} */ line) => wanted !== "" && line.toLowerCase().includes(wanted);
  lines = lines || readLines();
  const found = lines.filter(matches);
  const summary = wanted === "" ? [] : [`${found.length} found`];
  const results = /** @type {HTMLElement} */ (document.getElementById("results"));
  results.textContent = "";
  for (const line of summary.concat(found.slice(0, MOST_RESULTS))) {
    results.appendChild(document.createElement("li")).textContent = line;
  }
  document.querySelectorAll(".call p").forEach((call) => call.classList.toggle("match", matches(call.getAttribute("title") || "")));
  document.querySelectorAll(".row").forEach((row) => row.classList.toggle("match", matches(row.textContent || "")));
  document.querySelectorAll(".method").forEach((method) => {
    method.toggleAttribute("hidden", wanted !== "" && !matches(method.children[0].textContent || ""));
  });
}

const box = /** @type {HTMLInputElement} */ (document.getElementById("search"));
box.addEventListener("input", () => search(box.value));
// page.html#text opens with that search.
if (location.hash.length > 1) {
  box.value = decodeURIComponent(location.hash.slice(1));
  search(box.value);
}
