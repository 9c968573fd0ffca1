// An embed knows its voter only by the token in its address. This keeps that token, wherever the
// browser allows, so that a return visit is the same voter. With third-party cookies blocked,
// Chromium refuses local storage but allows a partitioned cookie, which the server never reads.
{
  const start = document.getElementById("start");
  const address = new URL(start?.href ?? location.href);
  const key = `facemash voter ${location.pathname}`;
  const ifAllowed = (use) => {
    try {
      return use();
    } catch {
      return null;
    }
  };

  const kept =
    ifAllowed(() => localStorage.getItem(key)) ??
    ifAllowed(() => document.cookie.match(/(?:^|; )kept_token=([^;]+)/)[1]);
  // Being sent back here with a token means that it no longer works.
  if (kept && !new URLSearchParams(location.search).has("voter")) address.searchParams.set("voter", kept);

  const token = address.searchParams.get("voter");
  ifAllowed(() => localStorage.setItem(key, token));
  ifAllowed(() => {
    document.cookie = `kept_token=${token}; Path=${location.pathname}; Max-Age=31536000; Secure; SameSite=None; Partitioned`;
  });
  if (start) location.replace(address);
}
