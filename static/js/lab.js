// The controls of templates/lab/controls.html. They only set fields: the server does the maths.

{
  const REQUEST_EVERY_MS = 60;
  // Safari refuses a page that rewrites its address too often.
  const ADDRESS_AFTER_MS = 300;
  let nextRequest, nextAddress;

  const sliderOf = (field) => document.getElementById(`${field.id}-slider`);
  const changesOf = (button) => [...new URLSearchParams(button.value)];

  function adjusted(form) {
    for (const field of form.querySelectorAll("[type=number]:valid")) {
      if (sliderOf(field) !== document.activeElement) sliderOf(field).value = field.value;
    }
    markPresets(form);
    nextRequest ??= setTimeout(() => {
      nextRequest = undefined;
      htmx.trigger(form, "adjusted");
    }, REQUEST_EVERY_MS);
  }

  function markPresets(form) {
    for (const button of form.querySelectorAll("button[name=set]")) {
      const holds = changesOf(button).every(([name, value]) => form.elements[name].value === value);
      button.classList.toggle("holds", holds);
    }
  }

  document.addEventListener("input", ({ target }) => {
    if (!target.form?.matches(".lab")) return;
    if (target.type === "range") target.previousElementSibling.value = target.value;
    adjusted(target.form);
  });

  // htmx sends nothing while a field is out of range, so say why.
  document.addEventListener("change", ({ target }) => {
    if (target.form?.matches(".lab")) target.form.reportValidity();
  });

  document.addEventListener("click", (event) => {
    const button = event.target.closest(".lab button:is([name=set], [name=add])");
    if (!button) return;
    event.preventDefault();
    for (const [name, value] of changesOf(button)) {
      const field = button.form.elements[name];
      field.value = button.name === "set" ? value : Math.min(field.max, +field.value + +value);
    }
    adjusted(button.form);
  });

  document.addEventListener("htmx:afterRequest", ({ detail }) => {
    if (!detail.successful || !detail.elt.matches(".lab")) return;
    markPresets(detail.elt);
    clearTimeout(nextAddress);
    nextAddress = setTimeout(() => {
      history.replaceState(history.state, "", document.getElementById("permalink").href);
    }, ADDRESS_AFTER_MS);
  });

  document.querySelectorAll("form.lab").forEach(markPresets);
}
