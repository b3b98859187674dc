"""The coverage of default intervals and the size of tests, by simulation."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

from command import result, table, text

TRAIT = "--covariate 'x=normal(0.5,0.5)' --set x=1"
LEAGUE = "--formula 'player + first' --set first=0.4 --set 'sd[player]=0.8'"
MIXED = "--formula 'x + (1 | player)' --covariate 'x=normal(0,1)' --set x=1 --set 'sd[player]=1,2'"
JUDGED = "--contest-covariate 'judge=levels({})' --covariate 'x=normal(0,1)' --set 'sd[judge:player]=1'"
SEASON, SMALL = "--round-robin 20 --rounds 2", "--round-robin 8 --rounds 2"

# The model, the data, the terms that are shown, and the options of the study.
STUDIES = [
    (
        "Abilities",
        "40 players, 160 contests",
        "abilities; joint ranks",
        "--random-pairs 40 --contests 160 --set 'sd[player]=1,2,3'",
    ),
    (
        "Abilities",
        "100 players, 5,000 contests",
        "abilities; joint ranks",
        "--random-pairs 100 --contests 5000 --set 'sd[player]=0.05,1'",
    ),
    (
        "Abilities",
        "1,500 players, 6,000 contests",
        "abilities; sd[player]",
        "--random-pairs 1500 --contests 6000 --set 'sd[player]=1.5'",
    ),
    ("Logit", "8 teams, twice", "first; abilities", f"{SMALL} {LEAGUE}"),
    ("Probit", "20 teams, twice", "first; abilities", f"{SEASON} {LEAGUE} --link probit"),
    ("Cauchit", "20 teams, twice", "first; abilities", f"{SEASON} {LEAGUE} --link cauchit"),
    ("Bias-reduced", "8 teams, twice", "first; abilities", f"{SMALL} {LEAGUE} --method bias-reduced"),
    ("Davidson", "8 teams, twice", "first; nu; abilities", f"{SMALL} {LEAGUE} --set nu=0.8"),
    ("Davidson", "20 teams, twice", "first; nu; abilities; joint ranks", f"{SEASON} {LEAGUE} --set nu=0.8"),
    (
        "Davidson",
        "100 players, 1,500 contests",
        "first; nu; abilities",
        f"--random-pairs 100 --contests 1500 {LEAGUE} --set nu=0.8",
    ),
    (
        "Five grades",
        "20 teams, twice",
        "first; threshold[1]; abilities",
        f"{SEASON} {LEAGUE} --set 'threshold[1]=0.4' --set 'threshold[2]=1.3'",
    ),
    (
        "Two-parameter ties",
        "20 teams, twice",
        "first; tie_max; tie_scale; abilities; joint ranks",
        f"{SEASON} {LEAGUE} --set tie_max=0.3 --set tie_scale=0.5,1.5,4",
    ),
    (
        "Generalised ties",
        "20 teams, twice",
        "first; tie_max; tie_scale; tie_mode; abilities",
        f"{SEASON} {LEAGUE} --set tie_max=0.3 --set tie_scale=1.5 --set tie_mode=0.7",
    ),
    (
        "Generalised ties",
        "20 teams, ten times",
        "first; tie_max; tie_scale; tie_mode",
        f"--round-robin 20 --rounds 10 {LEAGUE} --set tie_max=0.3 --set tie_scale=1.5 --set tie_mode=0.7",
    ),
    (
        "Discrimination",
        "10 players, 1,000 contests",
        "discrimination:z; abilities",
        "--random-pairs 10 --contests 1000 --set 'sd[player]=1' --contest-covariate 'z=bernoulli(0.5)' --discrimination z --set discrimination:z=0.4",
    ),
    ("Covariates", "6 players, once", "x", f"--round-robin 6 --formula x {TRAIT} --set sigma2=0,0.25,0.45"),
    ("Covariates", "9 players, once", "x", f"--round-robin 9 --formula x {TRAIT} --set sigma2=0,0.25,0.45"),
    (
        "Covariates",
        "6 players, ten times",
        "x",
        f"--round-robin 6 --rounds 10 --formula x {TRAIT} --set sigma2=0,0.25,0.45",
    ),
    (
        "Covariates",
        "the chameleons' schedule",
        "x",
        f"--schedule data/chameleons.csv --formula x {TRAIT} --set sigma2=0,0.25,0.45",
    ),
    (
        "Covariates",
        "200 players, 2,000 contests",
        "x",
        f"--random-pairs 200 --contests 2000 --formula x {TRAIT} --set sigma2=0.25",
    ),
    (
        "Dependence",
        "6 players, once",
        "x",
        f"--round-robin 6 --formula x {TRAIT} --set sigma2=0,0.25,0.45 --dependence",
    ),
    (
        "Dependence",
        "9 players, once",
        "x",
        f"--round-robin 9 --formula x {TRAIT} --set sigma2=0,0.25,0.45 --dependence",
    ),
    (
        "Dependence with ties",
        "100 players, 600 contests",
        "x; threshold[1]",
        f"--random-pairs 100 --contests 600 --formula x {TRAIT} --set sigma2=0.25 --set 'threshold[1]=0.3' --dependence",
    ),
    (
        "Random effects",
        "the chameleons' schedule",
        "x; abilities; sd[player]",
        f"--schedule data/chameleons.csv {MIXED}",
    ),
    (
        "Random effects",
        "the flat lizards' schedule",
        "x; abilities; sd[player]",
        f"--schedule data/flatlizards.csv {MIXED}",
    ),
    (
        "Random effects",
        "200 players, 1,500 contests",
        "x; abilities; sd[player]",
        f"--random-pairs 200 --contests 1500 {MIXED}",
    ),
    (
        "Judges' effects",
        "6 players, 20 judges, 300 contests",
        "x",
        f"--random-pairs 6 --contests 300 --formula 'x + (1 | judge:player)' {JUDGED.format(20)} --set x=0.5",
    ),
    *(
        (
            "Clustered by judge",
            f"6 equal players, {judges} judges, 1,000 contests",
            "abilities; joint ranks",
            f"--random-pairs 6 --contests 1000 --formula 'player + (1 | judge:player)' {JUDGED.format(judges)} --set 'sd[player]=0.0001' --omit-effects",
        )
        for judges in (8, 50)
    ),
]

# The test, the tournament, and the command with its place in the result.
SIZES = [
    (
        "Likelihood ratio, home advantage in a season",
        f"{SEASON} --set 'sd[player]=0.8' --set nu=0.8",
        "anova - --formula 'player + first'",
        "drop_one",
        1,
    ),
    (
        "Wald, a trait on the chameleons' schedule",
        "--schedule data/chameleons.csv --formula x --covariate 'x=normal(0,1)' --set x=0 --set sigma2=0.3",
        "anova - --formula x",
        "drop_one",
        0,
    ),
    (
        "Boundary, a variance among 20 players",
        f"{SEASON} --set 'sd[player]=0'",
        "anova - --formula '(1 | player)'",
        "drop_one",
        0,
    ),
    *(
        (
            f"Fit ({check}), 30 players in 150 contests",
            "--random-pairs 30 --contests 150 --set 'sd[player]=1.2' --set nu=0.5",
            "diagnose - --bootstrap 39",
            "tests",
            k,
        )
        for k, check in enumerate(["rematches", "upsets", "ties"])
    ),
]
SIZE_REPLICATES = 600


def coverages() -> Iterator[list[str]]:
    for model, data, terms, options in STUDIES:
        study = result(f"study {options}")
        rows = [row for row in study["rows"] if row["fit"] != "independence"]
        points = ", ".join(f"{row['point'][0]:g}" for row in rows if row["point"] and row["term"] == rows[0]["term"])
        for term in terms.split("; "):
            shares = ", ".join(f"{100 * row['coverage']:.1f}" for row in rows if row["term"] == term)
            yield [model, data, f"{study['axes'][0]} = {points}" if points else "", f"`{term}`", shares]
            model = data = points = ""


def sizes() -> Iterator[list[str]]:
    results = {}
    for test, tournament, command, part, place in SIZES:

        def one(seed: int, tournament: str = tournament, command: str = command) -> dict[str, list[dict[str, float]]]:
            return dict(result(command, text(f"simulate {tournament} --seed {seed}")))

        if command not in results:
            with ThreadPoolExecutor() as pool:
                results[command] = list(pool.map(one, range(SIZE_REPLICATES)))
        yield [test, f"{100 * sum(own[part][place]['p'] <= 0.05 for own in results[command]) / SIZE_REPLICATES:.1f}"]


def section() -> str:
    return f"""## Coverage

The percentage of default 95% intervals that held the truth, in 1,000 tournaments from `pairfit study`; the simulation error is
0.7. Abilities are pooled over the players. `joint ranks` is how often every player's rank was in its simultaneous set, which
should be at least 95.

{table("Model; Data; Truth; Term; Coverage", coverages())}

Where a figure is above 97 by more than the error, the data say very little. Six or nine players who meet once give 15 or 36 results,
and even the uncorrected normal interval covers about 98% with six. On the lizards' schedule `sd[player]` is often penalised towards 2,
so its interval nearly always holds that value.

## Size

The percentage of {SIZE_REPLICATES} tournaments in which a true hypothesis was rejected at the 5% level; the simulation error is 0.9.

{table("Test; Rejected", sizes())}"""
