// Shows a page's texts a few at a time, and only those behind the count that was chosen.
const STEP = 10;
for (const list of document.querySelectorAll(".texts")) {
  const sections = [...list.querySelectorAll("section")];
  const [status, more, all] = [".status", ".more", ".all"].map((name) => list.querySelector(name));
  let chosen = null;
  let limit = STEP;

  const draw = () => {
    const found = sections.filter((section) => !chosen || JSON.parse(section.dataset.errors).includes(chosen));
    const shown = new Set(found.slice(0, limit));
    for (const section of sections) section.hidden = !shown.has(section);
    status.textContent = `${chosen ? `${chosen}: ` : ""}${shown.size} of ${found.length} texts`;
    more.hidden = shown.size === found.length;
    all.hidden = !chosen;
  };
  const choose = (key) => {
    [chosen, limit] = [key, STEP];
    draw();
    list.scrollIntoView();
  };

  more.addEventListener("click", () => {
    limit += 5 * STEP;
    draw();
  });
  all.addEventListener("click", () => choose(null));
  for (const count of document.querySelectorAll("[data-error]")) {
    count.addEventListener("click", () => choose(count.dataset.error));
  }
  draw();
}
