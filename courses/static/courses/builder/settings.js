// What courses/authoring/builder/views.py passes to the page.

export const settings = JSON.parse(document.getElementById("builder-settings").textContent);
export const { messages } = settings;

export const formatMessage = (name, number) => messages[name].replace("%(number)s", number);
