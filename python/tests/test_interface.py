"""Options, errors, warnings, saving, threads, and each function's way into the library."""

import inspect
import json
import math
import multiprocessing
import pickle
import signal
import subprocess
import threading
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
import pytest

import pairfit

DUELS = pd.DataFrame({"winner": ["Ann", "Ann", "Ann", "Bob"], "loser": ["Bob", "Bob", "Bob", "Ann"]})
TRUTH = {"sd[player]": 0.8, "first": 0.5, "nu": 0.5}


@pytest.fixture(scope="module")
def league() -> pd.DataFrame:
    return pairfit.simulate(round_robin=8, rounds=40, formula="player + first", set=TRUTH)


@pytest.fixture(scope="module")
def fit(league: pd.DataFrame) -> pairfit.Fit:
    return pairfit.fit(league, formula="player + first")


def test_a_simulated_league_gives_back_its_parameters(fit: pairfit.Fit) -> None:
    assert (fit.contests, fit.players, fit.ties) == (28 * 40, 8, "davidson")
    for row in [fit.coefficients.iloc[0], fit.parameters.iloc[0]]:
        assert abs(row.estimate - 0.5) < 3.5 * row.se
    assert fit.simulate(seed=2).equals(fit.simulate(seed=2))
    assert not fit.simulate(seed=2).equals(fit.simulate(seed=3))
    assert (len(fit.simulate()), len(pairfit.simulate(fit))) == (28 * 40, 28)


def test_the_command_line_agrees_and_shares_saved_models(league: pd.DataFrame, tmp_path: Path) -> None:
    league.to_csv(tmp_path / "league.csv", index=False)
    command = ["pairfit", "fit", tmp_path / "league.csv", "--save", tmp_path / "model.json"]
    fit = pairfit.fit(tmp_path / "league.csv")
    assert fit.to_dict() == json.loads(subprocess.check_output([*command, "--format", "json"]))
    assert fit.summary() == subprocess.check_output(command, text=True)
    assert pairfit.load(tmp_path / "model.json").abilities.equals(fit.abilities)
    fit.save(tmp_path / "again.json")
    assert pairfit.load(tmp_path / "again.json").to_dict() == fit.to_dict()


def test_results_pickle(fit: pairfit.Fit, league: pd.DataFrame) -> None:
    again = pickle.loads(pickle.dumps(fit))
    assert repr(again) == repr(fit)
    assert again.predict(league).equals(fit.predict(league))
    with pytest.raises(pairfit.UsageError, match="`contests`"):
        again.residuals()
    residuals = again.residuals(league)
    assert residuals.rows.equals(pickle.loads(pickle.dumps(residuals)).rows)


def test_predictions_and_intervals_have_their_closed_forms() -> None:
    fit = pairfit.fit(DUELS, reference="Bob", link="auto", method=None)
    chances = fit.predict({"player1": ["Bob"], "player2": ["Ann"]}).iloc[0]
    assert (chances.win, chances.se) == pytest.approx((0.25, math.sqrt(3 / 64)))
    assert fit.versus(["Ann", "Bob"]).meetings.win[0] == pytest.approx(0.75)
    assert fit.rank().abilities.ability[0] == pytest.approx(math.log(3))
    assert fit.estimates(level=0.5).upper[0] == pytest.approx(math.log(3) + 0.67448975 * math.sqrt(4 / 3))
    assert fit.evaluate(DUELS).scores.accuracy[0] == 0.75


def test_options_take_lists_dicts_and_numbers() -> None:
    games = {"a": [1] * 4, "b": [2] * 4, "y": [2, 3, 2, 0], "u": [1] * 4, "v": [0] * 4}
    fit = pairfit.fit(
        games,
        player1="a",
        player2="b",
        outcome="y",
        levels=[0, [2, 3]],
        side={"x": ("u", "v")},
        formula="x",
        se="model",
    )
    assert fit.coefficients["estimate"] == pytest.approx([math.log(3)])
    assert pairfit.fit({"winner": [1, 2], "loser": [2, 1]}, reference=2.0, seed=1e3).reference == "2"


def test_selection_finds_the_home_advantage(league: pd.DataFrame) -> None:
    formula = "player + first"
    assert pairfit.select(league, formula=formula).models.terms[0] == formula
    assert pairfit.cross_validate(league, against=formula, folds=4).models.formula[0] == formula
    assert pairfit.anova(league, add="first").add_one.p[0] < 0.01
    assert pairfit.diagnose(league, formula=formula).rows.leverage.sum() == pytest.approx(9)


def test_a_study_has_a_row_for_each_point() -> None:
    truth = {"sd[player]": 0.5, "first": [0, 1]}
    study = pairfit.study(round_robin=10, rounds=4, formula="player + first", set=truth, replicates=40)
    power = study.rows[study.rows.term == "first"].power
    assert list(power) == pytest.approx([0.05, 1], abs=0.15)
    assert "<svg" in pickle.loads(pickle.dumps(study)).plot("power").svg


def test_figures_and_reports(fit: pairfit.Fit, league: pd.DataFrame, tmp_path: Path) -> None:
    figure = fit.plot(top=3)
    assert list(figure.data.player) == list(fit.abilities.player)
    figure.save(tmp_path / "ranking.svg")
    assert (tmp_path / "ranking.svg").read_text() == figure._repr_svg_()
    assert figure.png().startswith(b"\x89PNG")
    assert "<svg" in pairfit.plot(fit, pairfit.fit(league, ties="threshold")).svg
    fit.report(tmp_path / "report.html")
    assert fit.abilities.player[0] in (tmp_path / "report.html").read_text()


def test_a_fit_without_its_data_is_given_them_for_a_figure(fit: pairfit.Fit, league: pd.DataFrame) -> None:
    again = pickle.loads(pickle.dumps(fit))
    assert pairfit.plot(again, again, contests=league).svg == pairfit.plot(fit, fit).svg
    assert again.plot(top="all").svg == fit.plot(top=8).svg


def test_the_data_are_never_overwritten(tmp_path: Path) -> None:
    DUELS.to_csv(file := tmp_path / "duels.csv", index=False)
    fit = pairfit.fit(file)
    for write in [fit.save, fit.report]:
        with pytest.raises(pairfit.UsageError, match="overwritten"):
            write(file)
    assert pd.read_csv(file).equals(DUELS)


def test_every_option_of_the_library_has_a_type(fit: pairfit.Fit) -> None:
    for function, options in [
        (partial(pairfit.fit, DUELS), pairfit.FitOptions),
        (pairfit.study, pairfit.SimulationOptions),
        (fit.plot, pairfit.PlotOptions),
    ]:
        with pytest.raises(pairfit.UsageError) as caught:
            function(no_such_option=1)
        known = set(str(caught.value).partition("the options are ")[2].split(", "))
        typed = set(options.__annotations__)
        assert typed <= known
        # A study has no use for a fit's units.
        assert known - typed - set(inspect.signature(function).parameters) <= {"anchor", "units", "replay"}


@pytest.mark.parametrize(
    ("options", "kind", "words"),
    [
        ({"formla": "player"}, pairfit.UsageError, "did you mean `formula`"),
        ({"link": "logitt"}, pairfit.UsageError, "`link` cannot be .*\n.*`probit`"),
        ({"level": math.nan}, pairfit.UsageError, "`level` cannot be"),
        ({"seed": -1}, pairfit.UsageError, "`seed` cannot be"),
        ({"frames": "excel"}, pairfit.UsageError, "`frames` cannot be"),
        ({"formula": "player +"}, pairfit.UsageError, r"\^"),
        ({"dependence": True, "link": "logit"}, pairfit.UsageError, 'use se="shared-player"'),
        (
            {"winner": "--seed", "loser": "loser"},
            pairfit.DataError,
            "no column `--seed`, which `winner` names",
        ),
        ({"where": 'winner == "Ann"', "method": "ml"}, pairfit.SeparationError, "Ann"),
    ],
)
def test_errors_are_one_family(options: dict[str, Any], kind: type[Exception], words: str) -> None:
    with pytest.raises(kind, match=words) as caught:
        pairfit.fit(DUELS, **options)
    assert isinstance(pickle.loads(pickle.dumps(caught.value)), pairfit.PairfitError)


def test_a_warning_points_at_the_callers_line() -> None:
    with pytest.warns(pairfit.PairfitWarning) as caught:
        fit = pairfit.fit(DUELS[:3])
    assert (caught[0].filename, str(caught[0].message)) == (__file__, fit.notes[0].message)
    assert fit.notes[0].code == "infinite-abilities"


def test_ctrl_c_from_another_thread_stops_hours_of_work() -> None:
    # That the thread runs at all shows that the GIL is free.
    threading.Timer(0.3, signal.raise_signal, [signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        pairfit.study(round_robin=200, set={"sd[player]": 1}, replicates=1_000_000)
    assert pairfit.fit(DUELS).contests == 4


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_process_can_fit(fit: pairfit.Fit, league: pd.DataFrame) -> None:
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(pairfit.fit, [league]).get(timeout=120).contests == fit.contests
