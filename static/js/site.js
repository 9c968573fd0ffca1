// Small behaviours that any page can ask for with an attribute.

document.documentElement.classList.add("scripted");

// The page's language, in the reader's own variety of it.
const pageLanguage = document.documentElement.lang;
const locale = navigator.languages.find((each) => each.slice(0, 2) === pageLanguage.slice(0, 2));
const localTime = new Intl.DateTimeFormat(locale?.replace(/@.*/, "") ?? pageLanguage, { dateStyle: "medium", timeStyle: "short" });

htmx.onLoad((root) => {
  for (const time of root.querySelectorAll("time[datetime]")) {
    time.textContent = localTime.format(new Date(time.dateTime));
  }
});

// htmx swaps nothing when a request fails, so say that it did.
{
  const trouble = document.getElementById("trouble");
  document.addEventListener("htmx:afterRequest", ({ detail }) => {
    if (detail.elt.closest("[data-reports-errors]")) return;
    if (detail.successful) trouble.hidden = true;
    else if (detail.xhr.status) show(detail.xhr.responseText.slice(0, 200));
  });
  for (const failure of ["htmx:sendError", "htmx:timeout"]) {
    document.addEventListener(failure, ({ detail }) => {
      if (detail.elt.closest("[data-reports-errors]")) return;
      show(gettext("No connection. This page may be out of date."));
    });
  }
  function show(text) {
    trouble.textContent = text;
    trouble.hidden = false;
  }
}

// A live refresh would take the keyboard's place away, and is wasted on a hidden tab.
document.addEventListener("htmx:beforeRequest", (event) => {
  const source = event.detail.elt;
  if (!source.matches("[data-refreshes]")) return;
  if (document.hidden || source.querySelector(":focus-visible, details[open]")) {
    event.preventDefault();
  }
});

document.addEventListener("submit", (event) => {
  const question = event.submitter?.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

document.addEventListener("click", async (event) => {
  const button = event.target.closest("[data-copy]");
  if (!button) return;
  const field = document.getElementById(button.dataset.copy);
  field.select();
  // The clipboard API is missing on plain HTTP, which is how a club's Wi-Fi sees the site.
  if (navigator.clipboard) await navigator.clipboard.writeText(field.value);
  else document.execCommand("copy");
  const label = (button.dataset.label ??= button.textContent);
  button.textContent = gettext("Copied");
  setTimeout(() => (button.textContent = label), 1500);
});

document.querySelector("[data-full-screen]")?.addEventListener("click", () => {
  document.documentElement.requestFullscreen();
});
