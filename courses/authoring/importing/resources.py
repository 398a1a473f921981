"""Resolves the images and links of a question to files of its lesson."""

import base64
import hashlib
import mimetypes
import posixpath
import re
import unicodedata
from dataclasses import dataclass, field
from urllib.parse import quote, unquote, unquote_to_bytes
from xml.etree.ElementTree import Element

from django.utils.translation import gettext as _

from courses.authoring.editing.file_text import is_valid_path
from courses.authoring.importing.markup.inline import Run, escape_text
from courses.authoring.importing.report import QuestionError
from courses.content.files import MIB
from courses.content.images import MAX_ATTACHMENT_BYTES, MAX_EXERCISE_IMAGE_BYTES, MEDIA_TYPES
from grading.core.embeds import ATTACHMENT_SCHEME

_PLUGIN_FILE = "@@PLUGINFILE@@"
_DATA_URL = re.compile(r"data:([^;,]*)([^,]*),(.*)", re.DOTALL)
_EXTERNAL_URL = re.compile(r"https?://|mailto:", re.IGNORECASE)
_MAX_NAME_BYTES = 120


@dataclass
class QuestionResources:
    """Implements `markup.converter.Resources`."""

    question: Element
    default_alternative: str
    allows_attachments: bool = True
    text_element: Element | None = None  # of the text that is being converted; its files take precedence
    files: dict[str, bytes] = field(default_factory=dict)  # by path in the lesson directory
    used_elements: set[Element] = field(default_factory=set)  # the `file` elements that a text refers to
    changes: dict[str, None] = field(default_factory=dict)  # an ordered set

    def add_change(self, message: str) -> None:
        self.changes[message] = None

    def convert_image(self, source: str, alternative: str) -> Run:
        label = alternative or self.default_alternative
        if _EXTERNAL_URL.match(source):
            self.add_change(_("An image on another site became a link, because pages load nothing from other hosts."))
            return self.convert_link(source, label, "")
        if (file := self._read_file(source, "")) is None:
            self.add_change(_("An image is missing from the bank, and was replaced by its description."))
            return Run(f"[{label}]")
        name, content = file
        if posixpath.splitext(name)[1].lower() not in MEDIA_TYPES or len(content) > MAX_EXERCISE_IMAGE_BYTES:
            self.add_change(_("An image became a download, because it is too large or of an unsupported type."))
            return self.convert_link(source, label, "")
        if not alternative:
            self.add_change(_("An image had no text alternative, and was given a generic one."))
        return Run(f"![{escape_text(label)}]({self._store_file(name, content)})", True)

    def convert_link(self, url: str, label: str, file_name: str) -> Run:
        if _EXTERNAL_URL.match(url):
            return Run(f"[{escape_text(label or url)}]({quote(url, safe='%/:?#@!&=+,;~')})", True)
        if not self.allows_attachments or (file := self._read_file(url, file_name)) is None:
            self.add_change(_("A link became plain text, because its target was not imported."))
            return Run(label)
        name, content = file
        if len(content) > MAX_ATTACHMENT_BYTES:
            limits = {"name": name, "size": MAX_ATTACHMENT_BYTES // MIB}
            raise QuestionError(_("Its file %(name)s is over %(size)d MiB.") % limits)
        return Run(f"[{escape_text(label or name)}]({ATTACHMENT_SCHEME}{self._store_file(name, content)})", True)

    def _read_file(self, url: str, file_name: str) -> tuple[str, bytes] | None:
        """The name and the content of an embedded file."""
        if match := _DATA_URL.match(url):
            content = _decode_base64(unquote(match[3])) if "base64" in match[2] else unquote_to_bytes(match[3])
            return file_name or f"file{mimetypes.guess_extension(match[1]) or ''}", content
        path = unquote(re.split("[?#]", url)[0].removeprefix(_PLUGIN_FILE)).lstrip("/")
        own_files = self.text_element.findall("file") if self.text_element is not None else []
        for file in (*own_files, *self.question.iter("file")):
            if posixpath.join(file.get("path", ""), file.get("name", "")).lstrip("/") == path:
                self.used_elements.add(file)
                return posixpath.basename(path), _decode_base64(file.text or "")
        return None

    def _store_file(self, name: str, content: bytes) -> str:
        """Replicas reuse a file name for different content, so each content has its own directory."""
        safe_name = name = unicodedata.normalize("NFC", name)
        if "/" in name or len(name.encode()) > _MAX_NAME_BYTES or not is_valid_path(name):
            safe_name = "file-" + re.sub(r"[^\w.-]", "_", name[-_MAX_NAME_BYTES // 4 :])
            self.add_change(_("The file %(name)s was renamed.") % {"name": safe_name})
        path = f"files/{hashlib.sha256(content).hexdigest()[:12]}/{safe_name}"
        self.files[path] = content
        return quote(path)


def _decode_base64(text: str) -> bytes:
    try:
        return base64.b64decode(text + "==")
    except ValueError as error:
        raise QuestionError(_("One of its files is not valid base64.")) from error
