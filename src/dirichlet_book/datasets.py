"""The book's count tables. The Data page gives each one's origin and caveats."""

from importlib.resources import files

import pandas as pd


def _read_table(name: str, *index: str) -> pd.DataFrame:
    with (files("dirichlet_book") / "data" / f"{name}.csv").open("rb") as table:
        return pd.read_csv(table, index_col=list(index))


def wolf_dice() -> pd.DataFrame:
    """Rudolf Wolf's 20,000 throws of a red and a white die.

    Returns
    -------
    pandas.DataFrame
        A row for each face of the red die, a column for each face of the white.

    Examples
    --------
    >>> wolf_dice().sum(axis="index").tolist()  # the white die
    [3246, 3449, 2897, 2841, 3635, 3932]
    """
    return _read_table("wolf_dice", "red", "white").pivot_table(
        "count", index="red", columns="white", aggfunc="sum"
    )


def labby_dice() -> pd.Series:
    """The faces of 315,672 dice rolled by Zacariah Labby's machine.

    Examples
    --------
    >>> int(labby_dice().sum())
    315672
    """
    return _read_table("labby_dice", "face")["count"]


def poll_1988() -> pd.Series:
    """The answers to a CBS News poll before the 1988 US presidential election.

    Examples
    --------
    >>> poll_1988().to_dict()
    {'Bush': 727, 'Dukakis': 583, 'Other': 137}
    """
    return _read_table("poll_1988", "answer")["count"]


def chicago_months() -> pd.DataFrame:
    """Sunny, cloudy, rainy and snowy days at Chicago O'Hare, 1965 to 1990.

    Returns
    -------
    pandas.DataFrame
        Indexed by ``year`` and ``month``, with a column for each kind of day.

    Examples
    --------
    >>> chicago_months().loc[1965, 1].to_dict()
    {'sunny': 6, 'cloudy': 11, 'rainy': 6, 'snowy': 8}
    """
    return _read_table("chicago_months", "year", "month")


def chicago_after_yesterday() -> pd.DataFrame:
    """Chicago's days, by month and by the weather of the day before.

    Returns
    -------
    pandas.DataFrame
        Indexed by ``period`` ("1965-1985" or "1986-1990"), ``month`` and
        ``yesterday``, with a column for each kind of day.

    Examples
    --------
    >>> chicago_after_yesterday().loc["1965-1985"].loc[1, "snowy"].tolist()
    [61, 43, 7, 89]
    """
    return _read_table(
        "chicago_after_yesterday", "period", "month", "yesterday"
    ).sort_index()


def chicago_after_three_days() -> pd.DataFrame:
    """The same days as `chicago_after_yesterday`, by the three days before.

    Returns
    -------
    pandas.DataFrame
        Indexed by ``period``, ``three_days_ago``, ``two_days_ago`` and
        ``yesterday``, with a column for each kind of day.

    Examples
    --------
    >>> chicago_after_three_days().shape
    (128, 4)
    """
    days = ("three_days_ago", "two_days_ago", "yesterday")
    return _read_table("chicago_after_three_days", "period", *days).sort_index()


def football_home_records() -> pd.DataFrame:
    """Home wins, draws and losses in the Premier League, 2010-11 to 2024-25.

    Returns
    -------
    pandas.DataFrame
        Indexed by ``after_games`` (5 or 19), ``season`` and ``team``, with the
        columns ``win``, ``draw`` and ``loss``.

    Examples
    --------
    >>> football_home_records().loc[19, "2010-11", "Arsenal"].to_dict()
    {'win': 11, 'draw': 4, 'loss': 4}
    """
    return _read_table(
        "football_home_records", "after_games", "season", "team"
    ).sort_index()


def federalist_words() -> pd.DataFrame:
    """Word counts in the 85 Federalist Papers.

    Returns
    -------
    pandas.DataFrame
        Indexed by ``paper_number`` and ``written_by`` ("Hamilton", "Madison",
        "Jay", "joint" or "disputed"). The columns are the 200 commonest words,
        commonest first, then ``all_other_words``.

    Examples
    --------
    >>> federalist_words().columns[:3].tolist()
    ['the', 'of', 'to']
    """
    return _read_table("federalist_words", "paper_number", "written_by")


def streptomycin() -> pd.DataFrame:
    """The state of 107 patients with tuberculosis, six months into a trial of 1948.

    Returns
    -------
    pandas.DataFrame
        A row for each arm, and a column for each of six outcomes, from best to worst.

    Examples
    --------
    >>> streptomycin()["death"].to_dict()
    {'streptomycin': 4, 'control': 14}
    """
    return _read_table("streptomycin", "arm")


def berkeley_admissions() -> pd.DataFrame:
    """Applications to Berkeley's six largest graduate departments in 1973.

    Returns
    -------
    pandas.DataFrame
        Indexed by ``department`` ("A" to "F") and ``applicant`` ("men" or "women"),
        with the columns ``admitted`` and ``rejected``.

    Examples
    --------
    >>> berkeley_admissions().loc["A", "women"].to_dict()
    {'admitted': 89, 'rejected': 19}
    """
    return _read_table("berkeley_admissions", "department", "applicant")


def digits_confusion() -> pd.DataFrame:
    """What a classifier made of 300 handwritten digits.

    Returns
    -------
    pandas.DataFrame
        A row for each true digit, and a column for each predicted one.

    Examples
    --------
    >>> int(digits_confusion().loc[8, 1])  # eights taken for ones
    3
    """
    table = _read_table("digits_confusion", "true")
    return table.set_axis(table.index.rename("predicted"), axis="columns")


def football_scores() -> pd.Series:
    """How many of the 5,700 games in `football_home_records` ended in each score.

    Returns
    -------
    pandas.Series
        Indexed by ``home_goals`` and ``away_goals``.

    Examples
    --------
    >>> int(football_scores()[0, 0])
    381
    """
    return _read_table("football_scores", "home_goals", "away_goals")["games"]


def federalist_subjects() -> pd.DataFrame:
    """The counts of 400 words that tell what each Federalist Paper is about.

    Returns
    -------
    pandas.DataFrame
        Indexed by ``paper_number``. The columns are the commonest of the words that
        occur in 4 to 42 papers.

    Examples
    --------
    >>> federalist_subjects().columns[:3].tolist()
    ['executive', 'representatives', 'senate']
    """
    return _read_table("federalist_subjects", "paper_number")


def federalist_vocabulary() -> pd.DataFrame:
    """How the vocabulary of the Federalist Papers grows.

    Returns
    -------
    pandas.DataFrame
        Indexed by ``paper_number``, with the columns ``words``, ``different`` and
        ``different_so_far``.

    Examples
    --------
    >>> federalist_vocabulary().loc[2].tolist()
    [1663, 620, 1000]
    """
    return _read_table("federalist_vocabulary", "paper_number")


def federalist_early_frequencies() -> pd.Series:
    """How many different words are used once, twice and so on in papers 1 to 20.

    Examples
    --------
    >>> federalist_early_frequencies().head(2).to_dict()
    {1: 2330, 2: 820}
    """
    return _read_table("federalist_early_frequencies", "times_used")["words"]


def forest_plots() -> pd.DataFrame:
    """Trees and their species in 50 hectares of Barro Colorado Island, Panama.

    Returns
    -------
    pandas.DataFrame
        Indexed by ``plot``, with the columns ``trees``, ``species`` and
        ``species_so_far``.

    Examples
    --------
    >>> forest_plots().loc[1].tolist()
    [448, 93, 93]
    """
    return _read_table("forest_plots", "plot")


def forest_abundances() -> pd.Series:
    """How many species in those 50 hectares have one tree, two trees and so on.

    Examples
    --------
    >>> forest_abundances().head(2).to_dict()
    {1: 19, 2: 13}
    """
    return _read_table("forest_abundances", "trees")["species"]
