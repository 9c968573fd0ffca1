// What the voting page keeps in the browser, for its other tabs and for the next visit.

function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    // Storage is blocked in some iframes. Nothing then outlasts the page.
  }
}

/** A map with a storage key for each entry, so that two tabs never overwrite each other's. */
class StoredMap extends Map {
  /** What another tab deletes goes from this one too, and `deletedElsewhere()` follows. */
  constructor(name, deletedElsewhere) {
    super();
    this.prefix = `facemash ${name} `;
    const own = (key) => key?.startsWith(this.prefix) && key.slice(this.prefix.length);
    withStorage((storage) => {
      for (const key of Object.keys(storage).filter(own)) super.set(own(key), JSON.parse(storage.getItem(key)));
    });
    addEventListener("storage", ({ key, newValue }) => {
      if (newValue === null && super.delete(own(key))) deletedElsewhere();
    });
  }

  set(key, value) {
    withStorage((storage) => storage.setItem(this.prefix + key, JSON.stringify(value)));
    return super.set(key, value);
  }

  delete(key) {
    withStorage((storage) => storage.removeItem(this.prefix + key));
    return super.delete(key);
  }
}
