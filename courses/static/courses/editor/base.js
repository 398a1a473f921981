// A page's script has a content-hashed URL and an import has not, so loading autosave.js directly would run it twice.

import "./autosave.js";
