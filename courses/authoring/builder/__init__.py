"""The exercise forms of the editor, their live preview, and the pages that turn data into questions."""
