// Previews again whenever a choice changes, and returns to that choice on the new page.
{
  const form = document.getElementById("preview");
  const KEY = "preview place";
  const place = JSON.parse(sessionStorage.getItem(KEY));
  sessionStorage.removeItem(KEY);

  const control = place && document.getElementById(place.id);
  if (control) {
    control.closest("details")?.setAttribute("open", "");
    control.focus({ preventScroll: true });
    scrollBy(0, control.getBoundingClientRect().top - place.top);
  }

  // The arrow keys change a closed menu at every step, so a keyboard's choice waits for Enter.
  let byKeyboard = false;
  const update = document.getElementById("update");
  form?.addEventListener("pointerdown", () => (byKeyboard = false));
  form?.addEventListener("keydown", ({ key, target }) => {
    byKeyboard = key !== "Enter";
    if (key === "Enter" && target.matches("select") && !update.matches(".unscripted")) send(target);
  });
  form?.addEventListener("change", ({ target }) => {
    if (byKeyboard) update.classList.remove("unscripted");
    else send(target);
  });

  function send(target) {
    const top = target.getBoundingClientRect().top;
    sessionStorage.setItem(KEY, JSON.stringify({ id: target.id, top }));
    form.requestSubmit(update);
  }
}
