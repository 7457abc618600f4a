// Reads the access token from the URL's fragment (after the #), which a browser never sends.

const STORAGE_KEY = "token";
// The escapes that a browser puts into a fragment by itself.
const BROWSER_ESCAPES = /(?:%(?:20|22|3C|3E|60|[89A-F][0-9A-F]))+/g;
const tokenInUrl = () => location.hash.match(/^#token=(.*)/)?.[1];

function unescaped(text) {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

// Moves the token from the address bar, where others could read it, to this tab's session storage.
// Returns the spellings to try: `%41` may be three characters of the token, or an escaped `A`.
export function takeTokens() {
  if (tokenInUrl() !== undefined) {
    sessionStorage.setItem(STORAGE_KEY, tokenInUrl());
    history.replaceState(null, "", location.pathname + location.search);
  }
  addEventListener("hashchange", () => tokenInUrl() !== undefined && location.reload());
  const given = sessionStorage.getItem(STORAGE_KEY);
  return given ? [...new Set([given, given.replace(BROWSER_ESCAPES, unescaped), unescaped(given)])] : [undefined];
}

export function useToken(token) {
  sessionStorage.setItem(STORAGE_KEY, token.trim());
  location.reload();
}
