// Sends files a few at a time, each in a request of its own, so that one bad file or a
// dropped connection costs one file. The server ignores a file that it already has.
{
  const byId = (id) => document.getElementById(id);
  const form = byId("uploader");
  const drop = form.querySelector(".drop");
  const AT_ONCE = 3;

  const waiting = [];
  const failed = [];
  const counts = { total: 0, done: 0, added: 0, duplicates: 0, refused: 0, queued: 0 };
  const underWay = new Map();

  const arranged = byId("arranged");
  const endsIn = (file, endings) => endings.split(",").some((ending) => file.name.toLowerCase().endsWith(ending));
  const isText = (file) => endsIn(file, form.dataset.texts);
  const unsettled = [];

  /** Several folders or several texts may mean something, so the owner is asked first. */
  function receive(given) {
    const files = given.filter((file) => !`${file.folder ?? ""}${file.name}`.match(/(^|\/)\./));
    const folders = new Set(files.map((file) => file.folder ?? ""));
    const texts = files.filter(isText).length;
    // The folder that holds the others is not one of them.
    const roots = new Set([...folders].map((folder) => folder.split("/")[0]));
    if (roots.size === 1 && [...folders].some((folder) => folder.split("/").length > 2)) {
      for (const file of files) file.folder = file.folder.slice(file.folder.indexOf("/") + 1);
    }
    if (!unsettled.length && (arranged.open || (folders.size < 2 && texts < 2))) return add(files);
    unsettled.push(...files);
    arranged.open = true;
    form.elements["read-as"].checked ||= 2 * texts > files.length;
    byId("waiting").hidden = false;
    Object.assign(byId("waiting").firstChild, { textContent: `Add the ${unsettled.length} files` }).focus();
  }

  byId("waiting").firstChild.addEventListener("click", () => {
    byId("waiting").hidden = true;
    add(unsettled.splice(0));
  });

  function add(files) {
    const folders = form.elements.folders.value;
    // Among pictures, a text file is more likely a note than an entry.
    const areTexts = folders && files.every((file) => endsIn(file, form.dataset.lists));
    const asText = areTexts || form.elements["read-as"].checked;
    for (const file of files) {
      const isPrompt = folders && /^prompts?\/|\/prompts?\.\w+$/i.test(file.folder + file.name);
      const isItem = isText(file) && (isPrompt || (asText && (file.folder || !folders)));
      if (endsIn(file, form.dataset.lists) && !isItem) offerAsList(file);
      else {
        file.answers = { folders, "read-as": asText || isItem ? "text" : "" };
        waiting.push(file);
        counts.total += 1;
      }
    }
    next();
  }

  function offerAsList(file) {
    const chosen = new DataTransfer();
    const others = [...byId("list").files].filter((other) => other.name !== file.name);
    for (const list of [...others, file]) chosen.items.add(list);
    byId("list").files = chosen.files;
    note(file, "This is a list. When the other files are in, press Preview the list to add it.");
  }

  function next() {
    while (waiting.length && underWay.size < AT_ONCE) upload(waiting.shift());
    render();
  }

  function upload(file) {
    if (file.size > Number(form.dataset.mostBytes)) {
      return finish(file, { problem: `Uploads are limited to ${form.dataset.mostBytes / 1e6} MB.` });
    }
    const body = new FormData();
    body.append("csrfmiddlewaretoken", form.elements.csrfmiddlewaretoken.value);
    body.append("folder", file.folder ?? "");
    for (const [question, answer] of Object.entries(file.answers)) body.append(question, answer);
    body.append("pictures", file);
    // Unlike fetch, XMLHttpRequest tells how far a large zip has got.
    const xhr = new XMLHttpRequest();
    xhr.open("POST", location.pathname);
    xhr.setRequestHeader("Accept", "application/json");
    xhr.responseType = "json";
    xhr.upload.onprogress = (event) => {
      underWay.set(file, (0.9 * event.loaded) / event.total);
      render();
    };
    xhr.onloadend = () => {
      underWay.delete(file);
      finish(file, xhr.status === 200 && xhr.response, xhr.status);
      next();
    };
    underWay.set(file, 0);
    xhr.send(body);
  }

  function finish(file, answer, status) {
    counts.done += 1;
    if (!answer) {
      const why = { 0: "No connection.", 200: "You are signed out.", 413: "It is too large." };
      failed.push([file, note(file, `Not sent. ${why[status] ?? `The server answered ${status}.`}`)]);
      return;
    }
    counts.added += answer.added ?? 0;
    counts.refused += Boolean(answer.problem);
    counts.duplicates += Boolean(answer.duplicate);
    counts.queued += Boolean(answer.queued);
    const remark = answer.problem || answer.duplicate || answer.note;
    if (remark) note(file, remark);
    if (answer.queued) htmx.trigger(document.body, "queued");
  }

  function note(file, text) {
    const line = document.createElement("li");
    line.append(Object.assign(document.createElement("b"), { textContent: file.name }), `: ${text}`);
    byId("upload-notes").append(line);
    return line;
  }

  function render() {
    const state = byId("upload-state");
    const busy = counts.done < counts.total;
    const partly = [...underWay.values()].reduce((sum, share) => sum + share, 0);
    state.hidden = false;
    state.querySelector("progress").value = (counts.done + partly) / (counts.total || 1);
    const text = [
      busy ? `${counts.done} of ${counts.total} sent.` : "Finished.",
      (counts.added || !counts.queued) && `${counts.added} added.`,
      counts.queued && `${counts.queued} being added in the background, as shown above.`,
      counts.duplicates && `${counts.duplicates} there already.`,
      counts.refused && `${counts.refused} could not be used.`,
      failed.length && `${failed.length} not sent.`,
    ].filter(Boolean).join(" ");
    const status = state.querySelector("[role=status]");
    if (status.textContent !== text) status.textContent = text;
    byId("retry").hidden = busy || !failed.length;
    // With a list waiting beside the pictures, the way on is through its preview.
    byId("see-items").hidden = byId("go-on").hidden = busy || byId("list").files.length > 0;
  }

  async function filesIn(entry) {
    if (entry.isFile) {
      const file = await new Promise((resolve, reject) => entry.file(resolve, reject));
      return [Object.assign(file, { folder: entry.fullPath.slice(1, -file.name.length) })];
    }
    const reader = entry.createReader();
    const files = [];
    // Each call gives at most a hundred entries.
    for (let batch; (batch = await new Promise((resolve) => reader.readEntries(resolve))).length; ) {
      for (const child of batch) files.push(...(await filesIn(child)));
    }
    return files;
  }

  form.elements.pictures.addEventListener("change", ({ target }) => {
    receive([...target.files]);
    target.value = "";
  });

  byId("folder").addEventListener("change", ({ target }) => {
    receive([...target.files].map((file) => Object.assign(file, { folder: file.webkitRelativePath.slice(0, -file.name.length) })));
    target.value = "";
  });

  byId("retry").addEventListener("click", () => {
    for (const [file, line] of failed.splice(0)) {
      line.remove();
      waiting.push(file);
      counts.done -= 1;
    }
    next();
  });

  // A drop that just misses the box would otherwise open the picture and leave the page.
  addEventListener("dragover", (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    drop.classList.add("ready");
  });
  addEventListener("dragleave", () => drop.classList.remove("ready"));
  addEventListener("drop", async (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    drop.classList.remove("ready");
    const found = [...event.dataTransfer.items].map((item) => {
      const entry = item.webkitGetAsEntry();
      return entry ? filesIn(entry) : [item.getAsFile()].filter(Boolean);
    });
    receive((await Promise.all(found)).flat());
  });

  addEventListener("beforeunload", (event) => {
    if (counts.done < counts.total) event.preventDefault();
  });
}
