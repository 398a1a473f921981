import io
import math
import zipfile

import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st

from courses.common.tables import MAX_BYTES, MAX_ROWS, TableError, decode_text, read_data, read_table, split_header

DOSES = {"site": ["Tartu", "Köln, Nord"], "dose": [0.5, 1250.25], "count": [3, 12]}


def read_frame(data, name, language="en"):
    """Raises any column error, as for a model that uses every column."""
    table = read_data(data, name, language)
    for error in table.column_errors.values():
        raise error
    return table.frame


def build_workbook(*sheets):
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer) as book:
        for rows in sheets:
            sheet = book.add_worksheet()
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    return buffer.getvalue()


@pytest.mark.parametrize(
    "data",
    [
        'site,dose,count\nTartu,0.5,3\n"Köln, Nord",1250.25,12\n'.encode(),
        'site,dose,count\r\nTartu,0.5,3\r\n"Köln, Nord","1,250.25",12'.encode("utf-8-sig"),
        "site;dose;count\rTartu;0,5;3\rKöln, Nord;1.250,25;12\r".encode("cp1252"),
        "sep=;\nsite;dose;count\nTartu;0,5;3\nKöln, Nord;1\xa0250,25;12\n".encode(),
        "site\tdose\tcount\nTartu\t0.5\t3\nKöln, Nord\t1250.25\t12\n".encode("utf-16"),
        'Trial of 2024,,\n,,\n site , dose,count,\nTartu, .5,3\n\n"Köln, Nord",1.25025e3,12\n,,\n'.encode(),
        'Place,Trial,\nsite,dose,count\nTartu,0.5,3\n"Köln, Nord",1250.25,12\n'.encode(),
        '"","site","dose","count"\n"1","Tartu",0.5,3\n"2","Köln, Nord",1250.25,12\n'.encode(),
        'site,dose,count\nTartu,๐.๕,๓\n"Ko\u0308ln, Nord",1250.25,12\n'.encode(),
        build_workbook([["Notes"]], [["A title"], [], list(DOSES), *zip(*DOSES.values(), strict=True)]),
    ],
    ids=["plain", "bom", "semicolons", "sep", "utf-16", "title", "two-headers", "row-names", "thai-digits", "xlsx"],
)
def test_a_data_set_is_the_same_however_it_was_saved(data):
    assert read_frame(data, "doses").to_dict("list") == DOSES


@pytest.mark.parametrize(
    ("language", "encoding", "name"),
    [("tr", "cp1254", "Işıl Çağ"), ("th", "cp874", "สมชาย ใจดี"), ("et", "cp1257", "Šura Õunapuu")],
)
def test_a_roster_keeps_its_letters_zeros_and_lines(language, encoding, name):
    rows = read_table(
        f'Class list\n\nName;Id\n{name};007\n"Two\nlines";="0012"\nLast;1\n'.encode(encoding), "r", language
    )
    header, body = split_header(rows)
    assert (header.line, header.cells) == (3, ("Name", "Id"))
    assert [(row.line, *row.cells) for row in body] == [(4, name, "007"), (5, "Two\nlines", "0012"), (7, "Last", "1")]


def test_one_column_is_split_at_neither_an_at_sign_nor_a_decimal_comma():
    assert [row.cells for row in read_table(b"Email\na@b.ee\n", "r")] == [("Email",), ("a@b.ee",)]
    assert read_frame(b"x\n1,5\n2,25\n", "d")["x"].tolist() == [1.5, 2.25]


@pytest.mark.parametrize(
    "text",
    [
        "```csv\ng,y\na,1\nb,2\n```\n",
        "~~~\ng;y\n---;---\na;1\nb;2\n~~~\n",
        "| g | y |\n|:-|--:|\n| a | 1 |\n| b | 2 |\n",
        "+---+---+\n| g | y |\n+===+===+\n| a | 1 |\n+---+---+\n| b | 2 |\n+---+---+\n",
        " g | y\n---+---\n a | 1\n b | 2\n",
    ],
)
def test_rules_and_fences_are_skipped(text):
    assert read_frame(text.encode(), "d").to_dict("list") == {"g": ["a", "b"], "y": [1, 2]}


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("x,y\n-,-\n1,2\n3,4\n", 2),
        ("x\n-\n1\n2\n", 2),
        ("x,y,z\n-,-,kg\n1,-,3\n3,4,5\n", 2),
        ("x,y\nNA,(kg)\n1,2\n3,4\n", 2),
        ("g,ill\n—,—\na,yes\nb,no\n", 2),
        ("sign,y\n-,-\n-,1\n+,2\n", 2),
        (",x,y\n0,-,-\n1,1,2\n2,3,4\n", 2),
        ("x,y\n1,2\n--,--\n3,4\n", 3),
        ("x,y\n1,2\nFemales\n3,4\n", 3),
        ("g,y\na,1\nb,2\n(2 rows)\n", 4),
        ("g,ill\na,yes\nb,no\nFrom the survey\n", 4),
        (",x,y\n1,1,2\n2,3,4\nFrom the survey\n", 4),
        ("g,y\na,1\nb,2\nSource: WHO, 2024\n", 4),
    ],
)
def test_units_and_notes_are_rejected_whichever_columns_are_used(text, line):
    with pytest.raises(TableError, match="units or a note") as error:
        read_data(text.encode(), "d")
    assert error.value.line == line


@pytest.mark.parametrize(
    "text",
    [
        "x,y\nNA,NA\n1,2\n.,.\n",
        "g,y\na,\na,1\nb,NA\n",
        "land,y\nAlbania,1\nAndorra,\nAngola,2\n",
        "A,B\n-,-\n+,-\n-,+\n",
        "name,town\nAda,London\nEmmy,Erlangen\nSofia,Moscow\n",
        ",x,y\n0,1,2\n1,3,4\n2,,\n",
        "children\n0\n1\n3+\n",
        "x\n1\n-\n3\n",
        "film,y\nAlien,1\nBrazil,2\nMission: Impossible,3\n",
        "run,signs\n++-,+-+\n-+-,--+\n+--,-++\n",
    ],
)
def test_an_observation_with_few_values_is_kept(text):
    assert len(read_frame(text.encode(), "d")) == 3


def test_missing_values_are_distinguished_from_levels():
    frame = read_frame(b"x,g,ok\n1,None,TRUE\nn/a,-,FALSE\n3,NA,TRUE\n", "d")
    assert math.isnan(frame["x"][1])
    assert frame["g"].tolist()[:2] == ["None", "-"]
    assert frame["g"].isna().tolist() == [False, False, True]
    assert frame["ok"].tolist() == [True, False, True]


@pytest.mark.parametrize(
    ("text", "language", "value"),
    [("x;y\n1,234;0,5\n", "en", 1.234), ('x,y\n"1,234",0.5\n', "tr", 1234), ("x;y\n1,234;1\n", "et", 1.234)],
)
def test_the_rest_of_the_table_resolves_an_ambiguous_comma(text, language, value):
    assert read_frame(text.encode(), "d", language)["x"][0] == value


@pytest.mark.parametrize("text", ["x\n1.200\n2.125\n", "x\n1.200\n0\n", "x,y\n1.200,0.5\n3,1\n", "x\n1.2\n3\n"])
def test_a_point_is_decimal_unless_the_column_suggests_thousands(text):
    assert read_frame(text.encode(), "d", "tr")["x"][0] == 1.2


@pytest.mark.parametrize(
    ("text", "line", "expected_message"),
    [
        ('x,y\n"1,234",1\n', 2, "decimals or thousands"),
        ("x;y\n980;1\n1.205;0\n15.300;1\n", 3, "decimals or thousands"),
        ("y;x\n3;1.251\n0;980\n7;15.301\n", 2, "decimals or thousands"),
        ("x,y\n" + "0,1\n1,2\n2,4\n" * 4 + "refused,1\n", 14, "not a plain number"),
        ("x y z\n1 2 3\n4 6\n7 8 9\n", 3, "2 values separated by spaces"),
        ("g,x\na,1,5\nb,2,5\nc,3,5\n", 2, "no heading"),
        ("x;y\n1.5;1\n2.5;1\n3,5;1\n", 4, "mixes decimal points and commas"),
        ("x,y\n1.5,1\nabout 2,1\n3,1\n", 3, "not a plain number"),
        ("x,y\n10%,1\n20%,1\n", 2, "not a plain number"),
        ("x,y\n1,1\n#DIV/0!,1\n", 3, "not a plain number"),
        ("x,y\n1,2\n1,5,2\n3,4\n", 3, "no heading"),
        ('x,y\n1,2\n"3,4\n5,6\n', 3, "quotation mark"),
        ("x,x\n1,2\n", 1, "Two columns"),
        ("1,2\n3,4\n", 1, "no header"),
        ("x,y\n", 1, "no rows"),
        ("g,y\na,1\nb,2\nTotal,3\n", 4, "totals"),
        ("g,y\na,1\ng,y\nb,2\n", 3, "repeats the header"),
        ("\n\n", 0, "empty"),
        ("\x89PNG\0\0", 0, "not a table"),
        ("PK\x03\x04 cut short", 0, "workbook cannot be read"),
    ],
)
def test_what_could_be_misread_is_rejected_with_its_line(text, line, expected_message):
    with pytest.raises(TableError, match=expected_message) as error:
        read_frame(text.encode("latin-1"), "d.csv")
    assert error.value.line == line


@pytest.mark.parametrize(
    ("cells", "language", "values"),
    [
        ([1.234, "0,5"], "et", [1.234, 0.5]),
        ([1.234, 0.5, "1,530"], "tr", [1.234, 0.5, 1.53]),
        ([1.234, "1.234", "0,5"], "tr", [1.234, 1234, 0.5]),
        ([1.25, "1.530"], "en", [1.25, 1.53]),
        ([1.205, 980], "tr", [1.205, 980]),
    ],
)
def test_a_workbooks_numbers_say_nothing_of_how_its_text_is_written(cells, language, values):
    assert read_frame(build_workbook([["x"], *zip(cells)]), "d", language)["x"].tolist() == values


@pytest.mark.parametrize("cells", [[980, "1.530"], ["980", "1.530"], [0.5, "1,530"]])
def test_ambiguous_text_in_a_workbook_is_rejected_as_in_a_csv_file(cells):
    with pytest.raises(TableError, match="decimals or thousands") as error:
        read_frame(build_workbook([["x", "y"], *((cell, 0.25) for cell in cells)]), "d")
    assert error.value.line == 3


def test_a_unparsable_column_is_kept_as_text_for_callers_that_may_not_need_it():
    table = read_data(b"share,y\n10%,1\n20%,2\n", "d")
    assert list(table.column_errors) == ["share"]
    assert table.frame.to_dict("list") == {"share": ["10%", "20%"], "y": [1, 2]}


def test_an_empty_file_logs_no_warning_of_lost_characters(caplog):
    assert (decode_text(b""), caplog.messages) == ("", [])


def test_files_over_the_limits_are_rejected():
    with pytest.raises(TableError, match="over 10 MiB"):
        read_table(b"x" * (MAX_BYTES + 1), "d")
    with pytest.raises(TableError, match="too large"):
        read_table(b"x\n" + b"1\n" * (MAX_ROWS + 1), "d")


def test_a_workbook_with_one_far_cell_is_rejected_before_its_grid_is_allocated():
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer) as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "x")
        sheet.write("XFD1048576", 1)
    with pytest.raises(TableError, match="too large"):
        read_table(buffer.getvalue(), "d.xlsx")


def test_a_zip_that_is_no_workbook_is_rejected():
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr("content.xml", "<x/>")
    with pytest.raises(TableError, match="without a password"):
        read_table(buffer.getvalue(), "d.ods")


@settings(max_examples=200)
@given(st.text('ab1 ,;."\n\r\t-=é', max_size=40).map(str.encode) | st.binary(max_size=20))
def test_any_bytes_give_a_table_or_a_table_error(data):
    try:
        frame = read_frame(data, "d")
    except TableError as error:
        assert error.message.endswith(".")
    else:
        assert len(frame) > 0


@pytest.mark.parametrize(
    "text",
    [
        "g dose\na 0.5\nb 12\nc 3\n",
        "  g    dose  \n  a     0.5\n  b\t   12\n  c       3\n",
        "g dose\na 0,5\nb 12\nc 3\n",
        "Doses of the 1996 trial, by group\n\ng dose\na 0.5\nb 12\nc 3\n",
        '"g" "dose"\n"1" "a" 0.5\n"2" "b" 12\n"7" "c" 3\n',
        '"g"\t"dose"\n"1"\t"a"\t0.5\n"2"\t"b"\t12\n"3"\t"c"\t3\n',
        '"g","dose"\n"1","a",0.5\n"2","b",12\n"3","c",3\n',
        "  g dose\n1 a  0.5\n2 b 12.0\n3 c  3.0\n",
        "Doses, 1996\ng,dose\na,0.5\nb,12\nc,3\n",
        "Table 2\nDoses, by group, in mg\ng,dose\na,0.5\nb,12\nc,3\n",
        "Doses, 1996\ng;dose\na;0,5\nb;12\nc;3\n",
    ],
)
def test_read_data_accepts_spaces_row_names_and_titles(text):
    assert read_frame(text.encode(), "d").to_dict("list") == {"g": ["a", "b", "c"], "dose": [0.5, 12, 3]}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("x1,2019\n1,5\n2,7\n", {"x1": [1, 2], "2019": [5, 7]}),
        ("Body weight\n12\n13\n", {"Body weight": [12, 13]}),
        ('"x"\n"1" 5\n"2" 7\n', {"x": [5, 7]}),
        ("car name,top speed\nFiat 128,1\nMazda RX4,2\n", {"car name": ["Fiat 128", "Mazda RX4"], "top speed": [1, 2]}),
        ("x, y\n1, 2\n3, 4\n", {"x": [1, 3], "y": [2, 4]}),
        ("x\ncontrol\n1\n2\n", {"x": ["control", "1", "2"]}),
    ],
)
def test_read_data_splits_ambiguous_text_as_its_header_does(text, expected):
    assert read_frame(text.encode(), "d").to_dict("list") == expected


@pytest.mark.parametrize("marker", ["missing", "N.A.", "Missing", "<NA>"])
def test_read_data_parses_missing_value_markers_among_integers(marker):
    doses = read_frame(f"dose,y\n0,2\n1,1\n{marker},3\n2,4\n".encode(), "d")["dose"]
    assert doses.tolist() == pytest.approx([0, 1, math.nan, 2], nan_ok=True)


PLOTS = "1,a,0.5,3\n2,b,1.5,4\n3,c,2.5,1\n4,d,1.0,2\n5,e,3.0,7\n"


@pytest.mark.parametrize(
    ("body", "line"),
    [
        (PLOTS + ",Total,8.5,17\n", 7),
        (PLOTS + ",Total,9.9,20\n,Average,1.7,3\n", 7),
        (PLOTS + ",Average,1.7,3\n", 7),
        (PLOTS + "Mean,,1.7,3.4\n", 7),
        (PLOTS + ",SD,1.04,2.30\n", 7),
        (PLOTS + ",All plots,8.5,17\n", 7),
        (PLOTS + ",,8.5,17\n", 7),
        (",Total,8.5,17\n" + PLOTS, 2),
        ((PLOTS + ",Subtotal,8.5,17\n") * 2, 7),
    ],
)
def test_read_data_rejects_summary_rows(body, line):
    with pytest.raises(TableError, match="totals, means") as error:
        read_data(f"no,plot,dose,count\n{body}".encode(), "d")
    assert error.value.line == line


@pytest.mark.parametrize(
    "body",
    [
        "Poor,1\nGood,9\nAverage,4\n",
        "Poor,1\nAverage,2\nGood,3\nAverage,2\n",
        "Shell,4\nTotal,9\nBP,2\n",
        "Alien,4\nBrazil,3\nTotal Recall,5\n",
        "Partial hip,1\nPartial hip,0\nTotal hip,1\nTotal hip,0\nPartial hip,1\nTotal hip,0\n",
        "Ada,4\nBo,7\nMax,5\n",
        "a,0\nb,0\nc,1\nd,0\ne,0\nf,1\n",
    ],
)
def test_read_data_keeps_observations_that_resemble_summaries(body):
    assert len(read_frame(f"g,y\n{body}".encode(), "d")) == body.count("\n")


def test_read_data_ignores_an_oversized_unused_sheet():
    oversized_sheet = [[]] * (MAX_ROWS + 5) + [["x", "y"]]
    data = build_workbook([list(DOSES), *zip(*DOSES.values(), strict=True)], oversized_sheet)
    assert read_frame(data, "d.xlsx").to_dict("list") == DOSES


@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    st.lists(st.tuples(st.sampled_from(["a", "b c", "d"]), st.integers(1, 9999)), min_size=2, max_size=5),
    st.sampled_from([(",", "."), (";", ","), (";", "."), ("\t", ","), ("|", "."), (" ", "."), ("   ", ",")]),
)
def test_read_data_round_trips_any_dialect(records, dialect):
    delimiter, decimal_mark = dialect
    lines = [f'"{level}"{delimiter}' + f"{value / 100:.2f}".replace(".", decimal_mark) for level, value in records]
    frame = read_frame("\n".join([f"g{delimiter}y", *lines]).encode(), "d")
    assert list(frame.itertuples(index=False, name=None)) == [(level, value / 100) for level, value in records]
