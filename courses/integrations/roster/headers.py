"""Column headings of class lists, in four languages and in Moodle's and Canvas's exports."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from courses.common.tables import Row
from courses.enrolment.learners import fold_text
from courses.enrolment.models import Role

MAX_HEADER_SEARCH_ROWS = 30
# If a file has two headings for a field, the earlier one here is used. "No" and "Nr" are only row numbers.
HEADINGS = {
    "en": {
        "name": "full name|student name|name|name surname|name and surname|first name last name|first name surname|"
        "last name first name|surname first name|last first|learner name|display name|sortable name|student|learner",
        "first": "first name|given name|given names|first names|forename|forenames|first",
        "last": "last name|surname|family name|last",
        "email": "email address|email|student email|university email|school email|mail",
        "login": "sis login id|login id|username|login",
        "student_id": "sis user id|sis id|student id|student id number|student number|student no|id number|"
        "matriculation number|matric no|registration number|student code|sid|id",
        "section": "section|sections|section name|group|groups|group1|group name|lab group|tutorial group|class",
        "role": "role|roles|role1",
    },
    "tr": {
        "name": "adı soyadı|ad soyad|adı ve soyadı|ad ve soyad|isim soyisim|isim soyad|öğrenci adı soyadı|"
        "öğrencinin adı soyadı|tam ad|tam adı|öğrenci",
        "first": "adı|ad|isim|öğrenci adı",
        "last": "soyadı|soyad|soyisim|öğrenci soyadı",
        "email": "e-posta adresi|e-posta|e-mail adresi|mail adresi|elektronik posta",
        "student_id": "öğrenci numarası|öğrenci no|öğr no|okul numarası|okul no|id numarası|kimlik numarası|numara|"
        "numarası",
        "section": "şube|şubesi|şube no|grup|grubu|gruplar",
        "role": "rol|rolü|roller",
    },
    "th": {
        "name": "ชื่อ-นามสกุล|ชื่อ-สกุล|ชื่อและนามสกุล|ชื่อเต็ม|ชื่อนักศึกษา|ชื่อนิสิต|ชื่อนักเรียน|นักศึกษา",
        "first": "ชื่อ|ชื่อจริง|ชื่อต้น",
        "last": "นามสกุล|สกุล",
        "email": "อีเมล|ที่อยู่อีเมล|อีเมลแอดเดรส",
        "student_id": "รหัสนักศึกษา|รหัสนิสิต|รหัสนักเรียน|รหัสประจำตัวนักศึกษา|รหัสประจำตัว|เลขประจำตัวนักศึกษา|"
        "เลขประจำตัว|หมายเลขประจำตัว|หมายเลข ID|รหัส",
        "section": "กลุ่มเรียน|ตอนเรียน|หมู่เรียน|กลุ่ม|ตอน|ห้อง",
        "role": "บทบาท",
    },
    "et": {
        "name": "ees- ja perekonnanimi|ees- ja perenimi|täisnimi|nimi|üliõpilase nimi|õpilase nimi|üliõpilane|õppija",
        "first": "eesnimi",
        "last": "perekonnanimi|perenimi",
        "email": "e-posti aadress|e-post|meiliaadress|e-maili aadress|e-meil|meil",
        "student_id": "matrikli number|matrikli nr|matrikkel|üliõpilaskood|üliõpilase kood|õppija kood|"
        "tudengikood|kood",
        "section": "rühm|rühmad|õpperühm|grupp|grupid",
        "role": "roll|rollid",
    },
}
ROLE_NAMES = {
    Role.LEARNER: "learner|student|studentenrollment|no roles|öğrenci|นักศึกษา|นักเรียน|นิสิต|ผู้เรียน|üliõpilane|"
    "õpilane|õppija|tudeng",
    Role.ASSISTANT: "teaching assistant|assistant|ta|taenrollment|non-editing teacher|tutor|grader|asistan|"
    "araştırma görevlisi|ผู้ช่วยสอน|assistent|õppeassistent|abiõpetaja|tuutor",
    Role.INSTRUCTOR: "instructor|teacher|editingteacher|teacherenrollment|lecturer|eğitmen|eğitimci|öğretmen|"
    "öğretim üyesi|อาจารย์|ผู้สอน|ครู|õppejõud|õpetaja",
}


def normalize_key(text: str) -> str:
    """Keeps only letters and digits, so that "E-mail", "e_mail" and "EMAIL" compare equal."""
    return "".join(filter(str.isalnum, fold_text(text).replace("ล์", "ล")))


FIELDS_BY_HEADING = {
    normalize_key(heading): (field, rank, language)
    for language, fields in HEADINGS.items()
    for field, headings in fields.items()
    for rank, heading in enumerate(headings.split("|"))
}
ROLES = {normalize_key(word): role for role, words in ROLE_NAMES.items() for word in words.split("|")}


@dataclass(frozen=True)
class Header:
    row: Row
    columns: dict[str, int]  # by field
    language: str

    def get_cell(self, row: Row, field: str) -> str:
        return " ".join(row.get_cell(self.columns[field]).split()) if field in self.columns else ""


def find_header(rows: Sequence[Row]) -> Header | None:
    """The leading row with the most recognised headings. Rows above it are titles."""
    headers = (_read_header(row) for row in rows[:MAX_HEADER_SEARCH_ROWS])
    usable = [header for header in headers if header.columns.keys() & {"name", "first", "email"}]
    return max(usable, key=lambda header: len(header.columns), default=None)


def _read_header(row: Row) -> Header:
    keys = [normalize_key(cell) for cell in row.cells]
    matches = []
    for index, cell in enumerate(row.cells):
        # "Name (required)" and "ชื่อ / Name" match by one of their parts.
        parts = [keys[index], *map(normalize_key, re.split(r"[(/]", cell)[:2])]
        match = next((FIELDS_BY_HEADING[part] for part in parts if part in FIELDS_BY_HEADING), None)
        # In Canvas's exports, "ID" is an internal account number, not the student ID.
        if match and not (keys[index] == "id" and "sisloginid" in keys):
            matches.append((*match, index))
    columns = {field: index for field, _, _, index in sorted(matches, reverse=True)}
    languages = Counter(language for _, _, language, _ in matches if language != "en")
    return Header(row, columns, max(languages, key=languages.__getitem__, default="en"))
