// An embed has no cookies. Where the browser lets it keep the voter's address, a return visit
// is the same voter.
{
  let address = document.getElementById("start").href;
  try {
    const key = `facemash voter ${location.pathname}`;
    // Being sent back here means that the kept address no longer works.
    if (!location.search) address = localStorage.getItem(key) ?? address;
    localStorage.setItem(key, address);
  } catch {
    // Storage is blocked, so this visit is a new voter.
  }
  location.replace(address);
}
