// Without this script the page still shows every topic, one below the other.
const panels = [...document.querySelectorAll(".panels article")];
const entries = [...document.querySelectorAll(".list a")];
const list = document.querySelector(".list");
const search = document.querySelector(".index input");

function show(topic) {
  panels.forEach((panel, number) => {
    panel.hidden = number !== topic;
    entries[number].ariaCurrent = number === topic ? "true" : null;
  });
  const below = entries[topic].offsetTop - list.scrollTop;
  if (below < 0 || below > list.clientHeight - entries[topic].offsetHeight) {
    list.scrollTop += below - list.clientHeight / 2;
  }
}

// In a notebook's frame, following a link would load the notebook's own address.
document.addEventListener("click", (event) => {
  const link = event.target.closest("a");
  if (!link) return;
  event.preventDefault();
  const target = document.querySelector(link.getAttribute("href"));
  if (panels.includes(target)) show(panels.indexOf(target));
  else target.scrollIntoView({ behavior: "smooth" });
});

search.addEventListener("input", () => {
  const wanted = search.value.trim().toLowerCase();
  panels.forEach((panel, number) => {
    const texts = [...panel.querySelectorAll(".contents li > :first-child")];
    entries[number].hidden = Boolean(wanted) && !texts.some((x) => x.textContent.toLowerCase().includes(wanted));
  });
  const first = entries.findIndex((entry) => !entry.hidden);
  if (first >= 0) show(first);
});

search.hidden = false;
show(0);
