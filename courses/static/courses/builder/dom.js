/** A name in `attributes` that starts with "on" is an event listener. False and undefined are omitted. */
export function createElement(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== false && value !== undefined) element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...children.flat().filter((child) => child || child === 0));
  return element;
}

export const createButton = (text, onclick, attributes = {}) => createElement("button", { type: "button", class: "small", onclick, ...attributes }, text);

/** `items` are {value, label}. A value can be of any type, so the options hold indices. */
export function createSelect(items, selectedIndex, onSelect, attributes = {}) {
  const options = items.map(({ label }, index) => createElement("option", { value: index, selected: index === selectedIndex }, label));
  return createElement("select", { ...attributes, onchange: ({ target }) => onSelect(items[target.value].value) }, options);
}

/** Runs `update`, and moves the focus to the element that then has the focused element's id. */
export function preserveFocus(update) {
  const { id, selectionStart, selectionEnd } = document.activeElement;
  update();
  const element = id && document.getElementById(id);
  if (!element || element === document.activeElement) return;
  element.focus({ preventScroll: true });
  if (typeof selectionStart === "number") element.setSelectionRange?.(selectionStart, selectionEnd);
}
