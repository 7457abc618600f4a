// Keeps the tools' settings for this tab, so that they outlast a reload of the page.

export const recall = (name) => sessionStorage.getItem(`tools.${name}`);
export const remember = (name, value) => sessionStorage.setItem(`tools.${name}`, value);
