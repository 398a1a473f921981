// Unsent answers and edits, kept in this browser for one user at a time.

const PREFIX = "fitmark-draft:";
const getKey = (name) => `${PREFIX}${document.body.dataset.user}:${name}`;

// Storage may be full or forbidden. A draft is a convenience, and must never stop an answer from being sent.
export function withStorage(action) {
  try {
    return action(localStorage);
  } catch {
    return null;
  }
}

export const readDraft = (name) => withStorage((storage) => JSON.parse(storage.getItem(getKey(name))));
export const deleteDraft = (name) => withStorage((storage) => storage.removeItem(getKey(name)));

export function writeDraft(name, draft) {
  if (document.body.dataset.user) withStorage((storage) => storage.setItem(getKey(name), JSON.stringify(draft)));
}

export function deleteOtherUsersDrafts(user) {
  withStorage((storage) => {
    const others = Object.keys(storage).filter((key) => key.startsWith(PREFIX) && !key.startsWith(`${PREFIX}${user}:`));
    others.forEach((key) => storage.removeItem(key));
  });
}
