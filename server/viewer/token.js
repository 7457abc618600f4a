// The token comes after the # of the address, which a browser never sends.

const KEPT_AS = "token";
const given = () => location.hash.match(/^#token=(.*)/)?.[1];

function unescaped(text) {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

// Moves it out of the address bar, where it could be read or copied, and keeps it for this tab.
export function takeToken() {
  if (given() !== undefined) {
    sessionStorage.setItem(KEPT_AS, unescaped(given()));
    history.replaceState(null, "", location.pathname + location.search);
  }
  addEventListener("hashchange", () => given() !== undefined && location.reload());
  return sessionStorage.getItem(KEPT_AS) || undefined;
}

export const tokenAdvice = (token) =>
  `${token ? "The server does not know this token" : "This server needs a token"}. Open ${location.origin}${location.pathname}#token=YOUR_TOKEN`;
