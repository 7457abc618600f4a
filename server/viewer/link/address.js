// The page's address names the world that is shown, so that a reload or a link opens it.

export const namedWorld = () => new URLSearchParams(location.search).get("world") || undefined;

export function addressOf(world) {
  const query = new URLSearchParams(location.search);
  query.set("world", world);
  return `${location.pathname}?${query}`;
}

export const nameWorld = (world) => history.replaceState(null, "", addressOf(world));
