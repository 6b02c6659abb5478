"use strict";
// An element names its keys in data-key. While a panel is open only its own keys work,
// so that a stray letter cannot leave the page and lose what was typed there.
const openPanel = () => document.querySelector(".panel:not([hidden])");
const isField = (element) => element.matches("input, textarea, select");
let leaving = false;

function show(panel) {
  const open = openPanel();
  if (open) open.hidden = true;
  if (!panel || panel === open) return;
  panel.hidden = false;
  panel.querySelector("textarea, button").focus({ preventScroll: true });
  panel.scrollIntoView({ block: "nearest" });
}

document.addEventListener("keydown", (event) => {
  if (event.isComposing || !event.key) return;
  const key = event.key.toLowerCase();
  const panel = openPanel();
  if (key === "enter" && (event.ctrlKey || event.metaKey)) {
    panel?.querySelector("[data-saves]")?.click();
    return;
  }
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (isField(event.target)) {
    if (key !== "escape") return;
    event.preventDefault();
    event.target.blur();
  }
  // A key that is held down must not decide on items that nobody has seen.
  if (event.repeat) return;
  const keyed = [...(panel ?? document).querySelectorAll("[data-key]")];
  const target = keyed.find((own) => own.dataset.key.split(" ").includes(key) && own.offsetParent);
  if (!target) return;
  event.preventDefault();
  if (isField(target)) target.focus();
  else target.click();
});

document.addEventListener("click", (event) => {
  const button = event.target.closest("[data-opens], [data-closes]");
  if (button) show(document.getElementById(button.dataset.opens));
  const picture = event.target.closest(".points .first img");
  if (picture) {
    const box = picture.getBoundingClientRect();
    const form = picture.closest("form");
    const share = (part, whole) => Math.min(Math.max(part / whole, 0), 1);
    form.elements.x.value = share(event.clientX - box.left, box.width);
    form.elements.y.value = share(event.clientY - box.top, box.height);
    form.requestSubmit();
  } else if (event.target.matches(".figure img") && !event.target.closest("button")) {
    event.target.closest(".figure").classList.toggle("large");
  }
});

// A second press before the next page has come would decide on the same item again.
document.addEventListener("submit", (event) => {
  if (event.target.method !== "post") return;
  if (leaving) event.preventDefault();
  leaving = true;
  setTimeout(() => (leaving = false), 2000);
});
window.addEventListener("pageshow", () => (leaving = false));

document.querySelector("#filters")?.addEventListener("change", (event) => {
  if (event.target.matches("select")) event.target.form.requestSubmit();
});
openPanel()?.scrollIntoView({ block: "nearest" });
