// Reads the access token from the URL's fragment (after the #), which a browser never sends.

const STORAGE_KEY = "token";
const tokenInUrl = () => location.hash.match(/^#token=(.*)/)?.[1];

function unescaped(text) {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

// Moves the token from the address bar, where others could read it, to this tab's session storage.
export function takeToken() {
  if (tokenInUrl() !== undefined) {
    sessionStorage.setItem(STORAGE_KEY, unescaped(tokenInUrl()));
    history.replaceState(null, "", location.pathname + location.search);
  }
  addEventListener("hashchange", () => tokenInUrl() !== undefined && location.reload());
  return sessionStorage.getItem(STORAGE_KEY) || undefined;
}

export const tokenHelp = (token) =>
  `${token ? "The server does not know this token" : "This server needs a token"}. Open ${location.origin}${location.pathname}#token=YOUR_TOKEN`;
