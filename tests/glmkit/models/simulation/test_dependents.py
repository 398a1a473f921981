"""Columns derived from a response stay consistent with it when it is simulated."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import glmkit
from glmkit.models.simulation.responses import resample_response
from tests.support.oracle import load_oracle_table

pytestmark = pytest.mark.filterwarnings("error")

GROUPED = ("menarche.csv", "cbind(Menarche, Total - Menarche) ~ Age", "binomial", None)
PROPORTION = ("menarche.csv", "Prop ~ Age", "binomial", "Total")
CASES = ("esoph.csv", "cbind(ncases, ncontrols) ~ alcgp", "binomial", None)
RATE = ("insurance.csv", "Claims ~ Age + offset(log(Holders))", "poisson", None)
COUNT = ("crab.csv", "sat ~ weight", "poisson", None)
VOLUME = ("trees.csv", "Volume ~ Girth", "Gamma", None)


def simulate_table(file, formula, family, weights, **added):
    frame = load_oracle_table(file).assign(**added)
    return frame, glmkit.fit(formula, frame, family, weights=weights).simulate(np.random.default_rng(3))


@pytest.mark.parametrize(
    ("model", "derive"),
    [
        (GROUPED, lambda d: d.Menarche / d.Total),
        (GROUPED, lambda d: (100 * d.Menarche / d.Total).round(1)),
        (GROUPED, lambda d: d.Total - d.Menarche),
        (PROPORTION, lambda d: d.Total - (d.Prop * d.Total).round().astype(int)),
        (CASES, lambda d: d.ncases / (d.ncases + d.ncontrols)),
        (RATE, lambda d: (1000 * d.Claims / d.Holders).round(2)),
        (COUNT, lambda d: np.log(d.sat.where(d.sat > 0))),
        (COUNT, lambda d: (d.sat > 0).astype(int)),
        (VOLUME, lambda d: d.Volume / d.Height),
        (VOLUME, lambda d: np.sqrt(d.Volume).round(3)),
    ],
)
def test_a_column_that_is_derived_from_the_response_is_recomputed(model, derive):
    frame, drawn = simulate_table(*model, extra=derive)
    assert_allclose(drawn.extra, derive(drawn), rtol=1e-5, atol=1e-6)
    assert not drawn.extra.equals(frame.extra)
    assert drawn.dtypes.equals(frame.dtypes)


def test_other_names_for_the_outcomes_and_the_measure_behind_them_stay_consistent():
    frame, drawn = simulate_table(
        "crab.csv", "y ~ weight", "binomial", None, mated=lambda d: d.y.map({0: "no", 1: "yes"})
    )
    assert not drawn.y.equals(frame.y)
    assert (drawn.y == (drawn.sat > 0)).all()
    assert (drawn.y == (drawn.mated == "yes")).all()


@pytest.mark.parametrize(
    ("model", "changed"),
    [
        (GROUPED, {"Menarche", "Prop"}),
        (PROPORTION, {"Menarche", "Prop"}),
        (CASES, {"ncases", "ncontrols"}),
        (RATE, {"Claims"}),
        (COUNT, {"sat", "y"}),
        (VOLUME, {"Volume"}),
        (("quine.csv", "Lrn ~ Days", "binomial", None), {"Lrn"}),
    ],
)
def test_every_other_column_is_unchanged(model, changed):
    frame, drawn = simulate_table(*model, zero=0, blank=np.nan, day=pd.Timestamp("2020-01-01"))
    assert {name for name in frame if not frame[name].equals(drawn[name])} == changed


def test_the_numbers_of_rows_that_are_sorted_by_their_outcome_are_unchanged():
    frame = load_oracle_table("birthwt.csv").sort_values("low").assign(id=range(189))
    assert glmkit.fit("low ~ lwt", frame, "binomial").simulate(np.random.default_rng(3)).id.equals(frame.id)


def test_two_columns_are_not_related_by_both_being_tiny():
    tiny = {"Volume": lambda d: d.Volume / 1e10, "Height": lambda d: d.Height / 1e10}
    frame, drawn = simulate_table(*VOLUME, **tiny)
    assert drawn.Height.equals(frame.Height)


@pytest.mark.parametrize("outcome", [lambda d: d.Admit, lambda d: (d.Admit == "Admitted").astype(int)])
def test_a_table_of_frequencies_keeps_its_outcomes_and_redistributes_each_groups_total(outcome):
    frame, drawn = simulate_table("ucbadmissions.csv", "Admit ~ Gender", "binomial", "Freq", Admit=outcome)
    assert drawn.drop(columns="Freq").equals(frame.drop(columns="Freq"))
    assert not drawn.Freq.equals(frame.Freq)
    assert drawn.groupby(["Gender", "Dept"]).Freq.sum().equals(frame.groupby(["Gender", "Dept"]).Freq.sum())
    before, after = (table.groupby(["Gender", "Admit"]).Freq.sum() for table in (frame, drawn))
    assert_allclose(after, before, rtol=0.1)


def test_simulate_updates_the_operand_of_a_difference():
    frame = load_oracle_table("trees.csv").assign(
        after=lambda d: (d.Height + d.Volume).round(1), ratio=lambda d: d.after / d.Girth
    )
    drawn = glmkit.fit("Volume ~ Girth", frame).simulate(np.random.default_rng(3))
    assert not drawn.Volume.equals(frame.Volume)
    assert drawn.Height.equals(frame.Height)
    assert_allclose(drawn.after - drawn.Height, drawn.Volume, atol=1e-9)
    assert_allclose(drawn.ratio, drawn.after / drawn.Girth)


@pytest.mark.parametrize(
    ("derive", "tolerance"),
    [
        (lambda d: d.Volume + 2 * d.Height - d.Girth, 1e-9),
        (lambda d: (1.8 * d.Volume + 32).round(1), 0.11),
        (lambda d: (1e4 * d.Volume / (d.Girth**2 * d.Height)).round(2), 0.03),
        (lambda d: (100 * d.Volume / d.Volume.sum()).round(2), 1e-9),
        (lambda d: (d.Volume - d.Volume.mean()) / d.Volume.std(), 1e-9),
        (lambda d: d.Volume.cumsum(), 1e-9),
        (lambda d: d.Volume.shift(), 1e-9),
        (lambda d: np.log10(d.Volume).round(3), 1e-9),
    ],
)
def test_simulate_keeps_sums_products_and_transformations_of_the_response(derive, tolerance):
    frame, drawn = simulate_table(*VOLUME, extra=derive)
    assert_allclose(drawn.extra, derive(drawn), atol=tolerance)
    assert drawn[["Girth", "Height"]].equals(frame[["Girth", "Height"]])


def test_simulate_reassigns_bins_of_the_response():
    _, drawn = simulate_table(*VOLUME, size=lambda d: pd.cut(d.Volume, [0, 20, 35, 99], labels=list("SML")).astype(str))
    ranges = drawn.groupby("size").Volume.agg(["min", "max"])
    assert ranges["max"]["S"] < ranges["min"]["M"] and ranges["max"]["M"] < ranges["min"]["L"]


@pytest.mark.parametrize(
    "derive",
    [
        lambda d: d.Volume.rank(ascending=False),
        lambda d: np.arctan(d.Volume / 30).round(4),
        lambda d: d.groupby(d.Height > 75).Volume.transform("mean").round(2),
        lambda d: (d.Volume - d.Girth - 1).round(1),  # would become negative
    ],
)
def test_simulate_drops_a_dependent_column_that_it_cannot_compute(derive):
    frame = load_oracle_table("trees.csv").assign(extra=derive)
    drawn = glmkit.fit("Volume ~ Height", frame).simulate(np.random.default_rng(3))
    assert list(drawn) == ["Girth", "Height", "Volume"]


def test_resample_response_changes_only_the_columns_of_the_response():
    frame = load_oracle_table("trees.csv")
    drawn = resample_response(glmkit.fit("I(Volume / Girth) ~ Girth", frame), np.random.default_rng(3))
    assert drawn.drop(columns="Volume").equals(frame.drop(columns="Volume"))
    assert not drawn.Volume.equals(frame.Volume) and drawn.Volume.isin(frame.Volume).all()
