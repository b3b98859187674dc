//! Intervals and p-values where estimate ± z·se would be wrong.

use super::*;

const LEAGUE: &str = "--formula 'player + first' --set first=0.4 --set 'sd[player]=0.8'";

#[test]
fn a_skewed_likelihood_gives_its_profile_interval() {
    let (z, won) = ([0.1, -0.3, 0.2, 0.5, -0.4, 0.3, -0.1, 0.2, 6.0, -9.0], [1, 1, 0, 1, 0, 1, 0, 0, 1, 0]);
    let rows = (0..10).map(|k| format!("a{k},b{k},{},{},0\n", won[k], z[k]));
    let desk = Desk::new();
    desk.write("in.csv", format!("player1,player2,result,z1,z2\n{}", rows.collect::<String>()));
    let row = &desk.json("fit in.csv --formula z --se model")["coefficients"][0];
    // From R: glm's deviance rises by 1.1 times the quantile of χ², since p/N is a tenth.
    close(&row["estimate"], 2.147182, 1e-5);
    close(&row["lower"], -0.042646, 0.03);
    close(&row["upper"], 8.689490, 0.1);
    close(&row["p"], 0.074345, 0.01);
}

#[test]
fn intervals_cover_in_one_season() {
    for (options, terms) in [
        ("--set nu=0.8 --replicates 1000", ["first", "nu", "abilities"]),
        ("--set tie_max=0.3 --set tie_scale=1.5 --replicates 400", ["first", "tie_max", "abilities"]),
    ] {
        let study = json(&format!("study --round-robin 12 --rounds 2 {LEAGUE} {options}"));
        terms.iter().for_each(|term| close(&named(&study["rows"], term)["coverage"], 0.95, 0.03));
    }
}

#[test]
fn every_output_follows_the_steadier_fit() {
    let desk = Desk::new();
    let fit =
        desk.json(&format!("fit {FOOTBALL} --formula 'player + first' --ties two-parameter --save m.json"));
    assert!(has_note(&fit, "intervals-corrected"));
    assert_eq!(desk.json("rank m.json --top all")["abilities"], fit["abilities"]);
    // At the level of its p-value, an interval just reaches 0.
    let level = 1.0 - number(&fit["coefficients"][0]["p"]);
    let again =
        json(&format!("fit {FOOTBALL} --formula 'player + first' --ties two-parameter --level {level}"));
    close(&again["coefficients"][0]["lower"], 0.0, 1e-6);
    desk.text(&format!("fit {FOOTBALL} --formula 'player + first' --ties two-parameter --report r.html"));
    assert!(
        desk.read("r.html").contains("second fit") && !desk.read("r.html").contains("comparison interval")
    );
}

#[test]
fn the_tie_curve_does_not_become_a_spike() {
    let desk = Desk::new();
    let scale = |options: &str| {
        let fit = desk.output(&format!("fit in.csv --ties two-parameter {options} --format json")).stdout;
        serde_json::from_slice::<Value>(&fit)
            .ok()
            .map(|fit| number(&named(&fit["parameters"], "tie_scale")["estimate"]))
    };
    let mut spikes = 0;
    for seed in 0..15 {
        desk.write(
            "in.csv",
            desk.text(&format!("simulate --round-robin 12 --rounds 2 {LEAGUE} --set nu=0.3 --seed {seed}")),
        );
        spikes += usize::from(scale("--method ml").is_some_and(|scale| scale > 20.0));
        // The truth is 1.
        assert!(scale("").unwrap() < 13.0, "{seed}");
    }
    assert!(spikes > 0);
}

#[test]
fn the_peak_of_ties_goes_with_the_advantage() {
    let tests = json(&format!("anova {FOOTBALL} --formula 'player + first' --ties generalized"));
    close(&named(&tests["drop_one"], "first")["df"], 2.0, 0.0);
}
