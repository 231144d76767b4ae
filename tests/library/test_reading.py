"""Files as people save them give the clean counts, or a message with the cause."""

import io
import re
from zipfile import ZipFile

import pandas as pd
import pytest

from dirichlet_book import Dirichlet, read_counts

pytestmark = pytest.mark.filterwarnings("error")

LABELS = ["None", "Nuts", "Pollen"]
CLEAN = {"east": [20, 1, 7], "north": [2000, 5, 0], "south": [12, 30, 4]}
WIDE = "site,None,Nuts,Pollen\neast,20,1,7\nnorth,2000,5,0\nsouth,12,30,4\n"
CELLS = [
    (site, label, n)
    for site, counts in CLEAN.items()
    for label, n in zip(LABELS, counts, strict=True)
]
LONG = "site,allergy,n\n" + "".join(f"{s},{a},{n}\n" for s, a, n in CELLS)
ROWS = "site,allergy,remark\n" + "".join(f"{s},{a},ok\n" * n for s, a, n in CELLS)
LAYOUTS = {
    "wide": (WIDE, {}),
    "long": (LONG, {"column": "allergy", "times": "n"}),
    "rows": (ROWS, {"column": "allergy"}),
}


@pytest.fixture
def read(tmp_path):
    def read_variant(layout, change=str, categories=LABELS, **options):
        text, settings = LAYOUTS[layout]
        file, content = tmp_path / "설문 (2).CSV", change(text)
        file.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_counts(file, categories, **{"by": "site"} | settings | options)

    return read_variant


def convert_to_lists(table):
    assert list(table) == LABELS and (table.dtypes == "int64").all()
    return table.T.to_dict("list")


def replace_text(old, new, count=-1):
    return lambda text: text.replace(old, new, count)


def map_lines(change):
    return lambda text: "".join(change(line) + "\n" for line in text.splitlines())


VARIANTS = {
    "as it is": str,
    "from Excel": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "spaces": replace_text(",", " , "),
    "no-break spaces": replace_text("\n", "\u00a0\n"),
    "a row of spaces": replace_text("\nsouth", "\n  ,  , \nsouth", 1),
    "empty rows": replace_text("\nsouth", "\n\n,,\nsouth", 1),
    "separators at the end": map_lines(lambda line: line + ","),
    "quotes": map_lines(lambda line: '"' + line.replace(",", '","') + '"'),
    "columns reversed": map_lines(lambda line: ",".join(line.split(",")[::-1])),
    "a column of text": map_lines(lambda line: line + ",x"),
    "letter case": lambda text: text.replace("site", "SITE").replace("Nuts", "nuts", 1),
    "a title": lambda text: (
        "Survey" + "," * text.split("\n")[0].count(",") + "\n" + text
    ),
    "files joined": lambda text: text.replace(
        "\nsouth", "\n" + text.split("\n")[0] + "\nsouth", 1
    ),
    "semicolons": replace_text(",", ";"),
    "tabs": replace_text(",", "\t"),
    "bars": replace_text(",", "|"),
    "carriage returns": replace_text("\n", "\r"),
    "double spacing": replace_text("\n", "\r\r\n"),
    "no final newline": str.strip,
    "lines above": lambda text: "sep=,\nSurvey, 2024\n\n" + text,
    "a title that names a column": lambda text: "Site,,\nAllergy,,\n" + text,
    "notes below": lambda text: text + ',,\nSource: clinic,,\n"n = 2,079"\n\n',
    "separators after the data": lambda text: text.replace("\n", ",\n").replace(
        ",\n", "\n", 1
    ),
    "row numbers": lambda text: "".join(
        f"{n or ''},{line}\n" for n, line in enumerate(text.splitlines())
    ),
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("change", VARIANTS.values(), ids=VARIANTS)
def test_formatting_variant_gives_the_clean_counts(read, layout, change):
    assert convert_to_lists(read(layout, change)) == CLEAN


@pytest.mark.parametrize("layout", ["long", "rows"])
def test_undeclared_categories_are_inferred(read, layout):
    assert convert_to_lists(read(layout, categories=None)) == CLEAN


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_other_encoding_raises_until_it_is_named(read, layout, encoding):
    def encode_text(text):
        return ("Enquête\n" + text).encode(encoding)

    with pytest.raises(ValueError, match="encoding="):
        read(layout, encode_text)
    assert convert_to_lists(read(layout, encode_text, encoding=encoding)) == CLEAN


@pytest.mark.parametrize("layout", ["long", "rows"])
@pytest.mark.parametrize("option", [{"groups": list(CLEAN)}, {"case_sensitive": False}])
def test_group_in_two_letter_cases_raises_until_merged(read, layout, option):
    change = replace_text("south", "SOUTH", 1)
    with pytest.raises(ValueError, match=r"\['SOUTH', 'south'\].*case_sensitive="):
        read(layout, change)
    assert convert_to_lists(read(layout, change, **option)) == CLEAN
    assert len(read(layout, change, case_sensitive=True)) == 4


@pytest.mark.parametrize("layout", ["wide", "long"])
@pytest.mark.parametrize("typed", ["2000.0", "2e3", "2 000", "2\u202f000", "２０００"])
def test_unambiguous_number_format_is_parsed(read, layout, typed):
    assert convert_to_lists(read(layout, replace_text("2000", typed))) == CLEAN


@pytest.mark.parametrize("layout", ["wide", "long"])
@pytest.mark.parametrize("mark", [".", ","])
def test_ambiguous_separator_raises_until_it_is_named(read, layout, mark):
    change = replace_text("2000", f'"2{mark}000"')
    with pytest.raises(ValueError, match=rf"got '2\{mark}000'.*thousands="):
        read(layout, change)
    assert convert_to_lists(read(layout, change, thousands=mark)) == CLEAN
    assert read(layout, change, decimal=mark).loc["north", "None"] == 2


@pytest.mark.parametrize("layout", ["wide", "long"])
@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("", "blank_is_zero"),
        ("n/a", "Correct the cell"),
        ("20%", "Correct the cell"),
        ("NaN", "from 0"),
        ("-4", "from 0"),
        ("1e30", "from 0"),
        ("17.25", "survey weights"),
    ],
)
def test_invalid_count_error_names_the_line_and_value(read, layout, typed, cause):
    with pytest.raises(
        ValueError, match=rf"line [35], column '\w+': .*got '{typed}'.*{cause}"
    ):
        read(layout, replace_text("2000", typed))


def test_blank_is_zero_fills_blank_counts(read):
    assert (
        convert_to_lists(read("wide", replace_text(",0\n", ",\n"), blank_is_zero=True))
        == CLEAN
    )


def test_file_without_groups_is_read(read):
    drop_first_column = map_lines(lambda line: line.partition(",")[2])
    assert list(
        convert_to_lists(read("wide", drop_first_column, by=None)).values()
    ) == [*CLEAN.values()]
    for layout in "long", "rows":
        assert convert_to_lists(read(layout, drop_first_column, by=None)) == {
            "all": [2032, 36, 11]
        }


@pytest.mark.parametrize("name", ["Total", "Overall", "Summe", "All sites", "합계"])
@pytest.mark.parametrize("by", ["site", None])
@pytest.mark.parametrize("layout", ["wide", "long"])
def test_margin_row_is_dropped_if_exact_and_raises_if_stale(read, name, by, layout):
    totals = {
        "wide": f"{name},2032,36,11\n",
        "long": f"{name},None,2032\n{name},Nuts,36\n{name},Pollen,11\n",
    }[layout]
    table = read(layout, lambda text: text + totals, by=by)
    pd.testing.assert_frame_equal(table, read(layout, by=by))
    stale = totals.replace("2032", "2031")
    with pytest.raises(ValueError, match=f"'{name}'.*not the sum.*check_totals=False"):
        read(layout, lambda text: text + stale, by=by)
    kept = read(layout, lambda text: text + totals, by=by, check_totals=False)
    assert Dirichlet([1, 1, 1]).update(kept).alpha.sum() == 2 * 2079 + kept.size


@pytest.mark.parametrize("by", ["site", None])
def test_last_row_that_is_a_total_raises_under_any_label(read, by):
    totals = "n,None,2032\nn,Nuts,36\nn,Pollen,11\n"
    for layout, extra in ("wide", "n,2032,36,11\n"), ("long", totals):
        with pytest.raises(ValueError, match=r"'n'.* total"):
            read(layout, lambda text, extra=extra: text + extra, by=by)


@pytest.mark.parametrize("row", ["Grand Total,,2079", ",Total,2079"])
def test_single_grand_total_of_a_long_file_is_dropped(read, row):
    assert convert_to_lists(read("long", lambda text: text + row)) == CLEAN


def test_total_below_observations_raises(read):
    with pytest.raises(ValueError, match=r"line 2081: .*'Total'.*check_totals"):
        read("rows", lambda text: text + "Total,2079,\n", None)


def test_unlabeled_total_raises(read):
    with pytest.raises(ValueError, match=r"line 5: .* is the total"):
        read("wide", lambda text: text + ",2032,36,11\n")
    with pytest.raises(ValueError, match=r"line 4: .* is the total"):
        read_counts(io.StringIO("a,b\n10,3\n4,9\n14,12\n"), ["a", "b"])


def test_declared_group_is_never_a_total():
    text = "arm,yes,no\nA,10,40\nB,15,35\nC,25,75\n"
    with pytest.raises(ValueError, match="check_totals="):
        read_counts(io.StringIO(text), ["yes", "no"], by="arm")
    table = read_counts(
        io.StringIO(text), ["yes", "no"], by="arm", groups=["A", "B", "C"]
    )
    assert Dirichlet([1, 1]).update(table)["C"] == Dirichlet({"yes": 26, "no": 76})


def test_subtotals_in_an_unused_column_are_not_summed():
    blocks = "x,a,1,9\nx,b,8,2\nx,Summe,9,11\ny,a,5,5\ny,b,7,0\ny,Summe,12,5\n"

    def read_blocks(text):
        return read_counts(io.StringIO("g,h,yes,no\n" + text), ["yes", "no"], by="g")

    assert read_blocks(blocks).to_numpy().tolist() == [[9, 11], [12, 5]]
    assert read_blocks(blocks + "beide,Summe,21,16\n").equals(read_blocks(blocks))
    with pytest.raises(ValueError, match=r"'Summe'.*labeled as a total"):
        read_blocks(blocks.replace("y,Summe", "y,c"))
    with pytest.raises(ValueError, match=r"\[9, 11, 12, 5\].*total of the other rows"):
        read_blocks(blocks.replace("Summe", "zusammen"))


@pytest.mark.parametrize("name", ["Total", "Summe", "n"])
def test_total_column_is_ignored_and_total_category_raises(read, name):
    ends = iter([name, 28, 2005, 46] * 2)
    change = map_lines(lambda line: f"{line},{next(ends)}")
    assert convert_to_lists(read("wide", change)) == CLEAN
    sums = f"east,{name},28\nnorth,{name},2005\nsouth,{name},46\n"
    with pytest.raises(ValueError, match=f"category '{name}', which is the total"):
        read("long", lambda text: text + sums, categories=None)


@pytest.mark.parametrize(
    ("layout", "change", "options", "cause"),
    [
        ("wide", replace_text("Pollen", "Nuts"), {}, "two columns named 'Nuts'"),
        ("wide", replace_text("Pollen", "nuts "), {}, "two columns named 'Nuts'"),
        ("wide", str, {"categories": None}, "list the categories"),
        (
            "wide",
            replace_text("east", "Midlands total"),
            {},
            "line 2: .*labeled as a total",
        ),
        ("wide", replace_text("None", ""), {}, "no column 'None'"),
        (
            "wide",
            replace_text(",7", ",<5"),
            {"categories": LABELS[:2]},
            "column 'Pollen'",
        ),
        (
            "rows",
            replace_text("Nuts,ok", 'Nuts,"ok', 2),
            {"usecols": ["site", "allergy"]},
            "line 22?: unterminated quoted field",
        ),
        (
            "long",
            replace_text(",n\n", ",people\n"),
            {"times": None, "by": None},
            "times=",
        ),
        ("rows", replace_text("remark", "allergy"), {}, "two columns named 'allergy'"),
        ("wide", replace_text("Pollen", "Polen"), {}, "no column 'Pollen'.*'Polen'"),
        ("wide", str, {"categories": LABELS[:2]}, "column 'Pollen': has counts"),
        (
            "wide",
            replace_text("\nnorth", "\n"),
            {},
            "line 3, column 'site': expected a label",
        ),
        ("rows", str, {"column": None}, "no column 'None'.*column="),
        ("rows", str, {"by": "region"}, "no column 'region'.*'site'"),
        ("rows", replace_text("Nuts", "Nutz", 1), {}, "'Nutz'.*'Nuts'"),
        ("rows", replace_text("Nuts", "NA", 1), {}, "unknown label 'NA'.*na_values="),
        (
            "rows",
            replace_text(",ok", ',"ok', 1),
            {},
            "line 22?: unterminated quoted field",
        ),
        (
            "rows",
            replace_text("Nuts,ok", 'Nuts,"ok', 2),
            {},
            "line 22?: unterminated quoted field",
        ),
        (
            "rows",
            replace_text("Nuts,ok", "Nuts,ok, fine", 1),
            {},
            "line 22: expected 3 fields",
        ),
        ("rows", lambda text: "", {}, "is empty"),
        ("rows", lambda text: text.split("\n")[0], {}, "no rows of data"),
        ("rows", lambda text: "site,allergy\na,\n", {}, "1 of 1 observations"),
        ("long", str, {"times": None}, "pass times='n'"),
        ("long", str, {"times": None, "by": None}, "pass times='n'"),
        ("long", replace_text(",n\n", ",people\n"), {"times": None}, "times='people'"),
        ("long", str, {"column": None}, "times needs column"),
    ],
)
def test_ambiguous_file_error_names_the_cause(read, layout, change, options, cause):
    with pytest.raises(ValueError, match=cause):
        read(layout, change, **options)


def test_multiline_cell_is_accepted(read):
    assert (
        convert_to_lists(
            read("rows", replace_text(",ok", ',"well, you see,\nit itches"', 3))
        )
        == CLEAN
    )


def test_blank_observations_warn_with_their_number(read):
    with pytest.warns(UserWarning, match="Left out 2 of 2,081") as caught:
        assert (
            convert_to_lists(read("rows", lambda text: text + "east,,ok\n,Nuts,ok\n"))
            == CLEAN
        )
    assert caught[0].filename == __file__


def test_pandas_options_take_column_names(read):
    assert (
        list(read("wide", categories=LABELS[:2], usecols=["site", *LABELS[:2]]))
        == LABELS[:2]
    )
    to_uppercase = replace_text("south", "SOUTH", 4)
    assert (
        convert_to_lists(read("rows", to_uppercase, converters={"site": str.lower}))
        == CLEAN
    )
    names = ["site", *LABELS]
    assert (
        convert_to_lists(read("wide", lambda text: text.split("\n", 1)[1], names=names))
        == CLEAN
    )
    with pytest.raises(TypeError, match="by="):
        read("wide", index_col=0)


def test_numeric_labels_become_numbers_unless_zero_padded():
    text = "year,zip,stars\n10,007,5\n9,7,10\n10,007,5\n9,007,2\n"
    table = read_counts(io.StringIO(text), column="stars", by=["year", "zip"])
    assert table.columns.tolist() == [2, 5, 10]
    assert table.index.tolist() == [(9, "007"), (9, "7"), (10, "007")]
    assert table.loc[(10, "007"), 5] == 2


@pytest.mark.parametrize("layout", LAYOUTS)
def test_workbook_sheet_is_found_by_its_header(layout, tmp_path):
    text, settings = LAYOUTS[layout]
    cells, file = pd.read_csv(io.StringIO(text), na_filter=False), tmp_path / "a.XLSX"

    def save_sheets(*sheets):
        with file.open("wb") as out, pd.ExcelWriter(out, "openpyxl") as book:
            pd.DataFrame(["Read me"]).to_excel(book, sheet_name="notes")
            for sheet in sheets:
                cells.to_excel(
                    book, sheet_name=sheet, index=False, startrow=2, startcol=1
                )

    save_sheets("2023")
    assert convert_to_lists(read_counts(file, LABELS, by="site", **settings)) == CLEAN
    save_sheets("2023", "2024")
    with pytest.raises(ValueError, match=r"\['2023', '2024'\].*sheet_name="):
        read_counts(file, LABELS, by="site", **settings)
    with file.open("rb") as opened:
        table = read_counts(opened, LABELS, by="site", sheet_name="2024", **settings)
    assert convert_to_lists(table) == CLEAN
    file.write_text(text)
    with pytest.raises(ValueError, match="couldn't be read as a workbook"):
        read_counts(file, LABELS, by="site", **settings)


def test_merged_labels_are_filled_and_error_cells_raise(tmp_path):
    file, by = tmp_path / "saved.xlsx", ["year", "site"]
    one = pd.DataFrame.from_dict(CLEAN, orient="index", columns=LABELS)
    table = pd.concat({2023: one, 2024: one + 1}, names=by)
    table.to_excel(file)  # which merges each year's cells
    pd.testing.assert_frame_equal(read_counts(file, LABELS, by=by), table)
    table.map(lambda n: "#REF!" if n == 2000 else n).to_excel(file)
    for options in {}, {"na_values": ["-"]}:
        with pytest.raises(ValueError, match=r"line 3, column 'None': .*'#REF!'"):
            read_counts(file, LABELS, by=by, blank_is_zero=True, **options)


def write_formulas(file, first, second):
    """A workbook with two formulas, and these as their saved results."""
    cells = {"site": ["east", "west"], "yes": ["=1+1", 3], "no": ["=1-1", 4]}
    pd.DataFrame(cells).to_excel(buffer := io.BytesIO(), engine="openpyxl", index=False)
    results = iter([first, second])
    with ZipFile(buffer) as source, ZipFile(file, "w") as copy:
        for name in source.namelist():
            text = source.read(name).decode()
            text = re.sub("<v ?/>|<v></v>", lambda _: f"<v>{next(results)}</v>", text)
            copy.writestr(name, text)
    return file


@pytest.mark.parametrize("saved", ["", 0], ids=["openpyxl", "XlsxWriter"])
def test_uncalculated_formula_raises(saved, tmp_path):
    file = write_formulas(tmp_path / "a.xlsx", saved, saved)
    with pytest.raises(ValueError, match=r"line 2, column 'yes'.*formula.*recalculate"):
        read_counts(file, ["yes", "no"], by="site", blank_is_zero=True)
    with pytest.raises(ValueError, match=r"'no'.*formula"):
        read_counts(file, column="no")
    unused = read_counts(file, column="site", usecols=["site"])
    assert unused.to_numpy().tolist() == [[1, 1]]


def test_calculated_formula_is_read(tmp_path):
    with write_formulas(tmp_path / "a.xlsx", 2, 0).open("rb") as file:
        table = read_counts(file, ["yes", "no"], by="site")
    assert table.to_numpy().tolist() == [[2, 0], [3, 4]]


@pytest.mark.parametrize("marker", ["NA", "NULL", "#N/A", "#DIV/0!"])
def test_missing_value_marker_raises_until_na_values_is_given(read, marker):
    def append_marker(text):
        return text + f"east,{marker},ok\n"

    with pytest.raises(ValueError, match=r"no answer, pass na_values=\['"):
        read("rows", append_marker, None)
    with pytest.warns(UserWarning, match="Left out 1 of"):
        assert (
            convert_to_lists(read("rows", append_marker, None, na_values=[marker]))
            == CLEAN
        )
    assert read("rows", append_marker, None, na_values=[]).loc["east", marker] == 1


def test_category_named_total_raises_only_if_it_is_the_sum():
    text = "text,word,n\na,total,2\na,the,90\nb,the,70\nb,of,31\n"
    options = {"column": "word", "by": "text", "times": "n"}
    table = read_counts(io.StringIO(text), **options)
    assert table.sum().to_dict() == {"of": 31, "the": 160, "total": 2}
    with pytest.raises(ValueError, match="category 'total'"):
        read_counts(io.StringIO(text + "a,total,88\nb,total,101"), **options)
