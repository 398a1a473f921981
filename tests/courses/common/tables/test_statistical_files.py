"""Reading data files that R and haven write."""

import bz2
import gzip
import random
import struct
import subprocess

import pytest

from courses.common.tables import MAX_BYTES, TableError, read_data, serialize_csv
from grading.core.factors import get_factors

pytestmark = pytest.mark.needs("R")

WRITE_FILES = """
survey <- data.frame(
  tension = factor(c("L", "H", NA, "M"), c("L", "M", "unused", "H")),
  cylinders = factor(c(8, 4, 6, 8), c(8, 6, 4)),
  count = 1:4,
  dose_in_milligrams = c(0.5, NA, 1e6, -2),
  town = c("Võru", "İzmir", "", "ตรัง"),
  code = c("01", "10", "02", "01"),
  day = as.Date(c("2020-02-29", NA, "1960-01-01", "2024-12-31"))
)
saveRDS(survey, "gzip.rds")
saveRDS(survey, "xz.rds", compress = "xz")
saveRDS(survey, "plain.RDS", compress = FALSE, version = 2)
saveRDS(tibble::as_tibble(survey), "tibble.rds")
fit <- glm(am ~ wt, binomial, mtcars)
save(fit, survey, file = "workspace.RData", compress = "bzip2")
save(mtcars, survey, file = "survey.rda")
save(mtcars, survey, file = "several.rda")
for (kind in c("byte", "none")) haven::write_sav(survey, paste0(kind, ".sav"), compress = kind)
haven::write_sav(survey, "zlib.zsav", compress = "zsav")
for (version in c(14, 15)) haven::write_dta(survey, paste0(version, ".dta"), version = version)
saveRDS(haven::read_sav("byte.sav"), "labelled.rds")
haven::write_sav(data.frame(
  answer = haven::labelled_spss(c(2, 1, 9, 2), c(no = 1, yes = 2, refused = 9), na_values = 9),
  age = haven::labelled_spss(c(30, 90, -1, 45), c(oldest = 90), na_range = c(-9, -1)),
  sex = haven::labelled(c("m", "f", "f", "m"), c(male = "m", female = "f")),
  comment = c(strrep("abcdefg", 100), "b", "c", "d"),
  last = 1:4
), "missing.sav")
saveRDS(data.frame(
  grade = ordered(c("low", "high"), c("low", "high")), passed = c(TRUE, NA), z = I(scale(c(1, 1), FALSE, FALSE)),
  name = iconv(c("Pärnu", "a"), "UTF-8", "latin1")
), "types.rds")
saveRDS(Titanic, "table.rds")
saveRDS(survey[0, ], "empty.rds")
saveRDS(data.frame(x = I(list(1, 2))), "nested.rds")
saveRDS(data.frame(x = 1:2e9), "sequence.rds")
saveRDS(data.frame(x = factor(rep(strrep("a", 5000), 5000))), "labels.rds")
saveRDS(data.frame(x = rep(TRUE, 100001)), "long.rds")
"""
SURVEY_FILES = """
gzip.rds xz.rds plain.RDS tibble.rds labelled.rds workspace.RData survey.rda
byte.sav none.sav zlib.zsav 14.dta 15.dta
"""
SURVEY_CSV = """\
tension,cylinders,count,dose_in_milligrams,town,code,day
L,8,1,0.5,Võru,01,2020-02-29
H,4,2,,İzmir,10,
,6,3,1000000.0,,02,1960-01-01
M,8,4,-2.0,ตรัง,01,2024-12-31
"""


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    directory = tmp_path_factory.mktemp("statistical")
    script = f'invisible(Sys.setlocale("LC_ALL", "C.UTF-8"))\n{WRITE_FILES}'
    subprocess.run(["Rscript", "-"], input=script.encode(), cwd=directory, check=True)
    return {path.name: path.read_bytes() for path in directory.iterdir()}


def get_levels(frame):
    return {name: factor["levels"] for name, factor in get_factors(frame).items()}


@pytest.mark.parametrize("name", SURVEY_FILES.split())
def test_every_format_gives_the_same_values_and_levels(files, name):
    frame = read_data(files[name], name).frame
    assert serialize_csv(frame) == SURVEY_CSV
    assert get_levels(frame) == {"tension": ["L", "M", "H"], "cylinders": [8, 6, 4], "code": ["01", "02", "10"]}


def test_spss_missing_codes_partial_labels_and_long_strings(files):
    frame = read_data(files["missing.sav"], "missing.sav").frame
    assert serialize_csv(frame).splitlines() == [
        "answer,age,sex,comment,last",
        f"yes,30.0,male,{'abcdefg' * 100},1",
        "no,90.0,female,b,2",
        ",,female,c,3",
        "yes,45.0,male,d,4",
    ]
    assert get_levels(frame) == {"answer": ["no", "yes"], "sex": ["female", "male"]}


def test_r_ordered_logical_matrix_and_latin1_columns(files):
    frame = read_data(files["types.rds"], "types.rds").frame
    assert serialize_csv(frame) == "grade,passed,z,name\nlow,TRUE,1,Pärnu\nhigh,,1,a\n"
    assert get_factors(frame) == {"grade": {"levels": ["low", "high"], "ordered": True}}


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("several.rda", "several data frames: mtcars, survey"),
        ("table.rds", "no data frame"),
        ("empty.rds", "no rows"),
        ("nested.rds", '"x" is a list'),
        ("sequence.rds", "exceed 10 MiB"),
        ("labels.rds", "exceed 10 MiB"),
        ("long.rds", "too large"),
    ],
)
def test_unusable_file_is_rejected_with_its_cause(files, name, message):
    with pytest.raises(TableError, match=message):
        read_data(files[name], name)


@pytest.mark.parametrize("compress", [gzip.compress, bz2.compress])
def test_r_decompression_stops_at_the_limit(compress):
    with pytest.raises(TableError, match="exceed 10 MiB"):
        read_data(compress(bytes(MAX_BYTES + 1)), "zeros.rds")


def test_spss_decompression_stops_at_the_limit(files):
    dictionary, end, _ = files["byte.sav"].partition(struct.pack("<2i", 999, 0))
    with pytest.raises(TableError, match="exceed 10 MiB"):
        read_data(dictionary + end + b"\x65" * (MAX_BYTES // 4), "ones.sav")


@pytest.mark.parametrize("name", ["plain.RDS", "byte.sav", "zlib.zsav", "missing.sav", "14.dta"])
def test_corrupt_file_raises_only_table_errors(files, name):
    rng, rejected_count = random.Random(name), 0
    for _ in range(60):
        data = bytearray(files[name])
        for _ in range(3):
            data[rng.randrange(len(data))] = rng.choice([0, 127, 255, rng.randrange(256)])
        try:
            serialize_csv(read_data(bytes(data[: rng.choice([None, rng.randrange(len(data))])]), name).frame).encode()
        except TableError:
            rejected_count += 1
    assert rejected_count
