//! Data without a maximum likelihood answer, wrong calls, and the ways out of the program.

use std::process::Stdio;

use super::*;

#[test]
fn an_unbeaten_player_is_shrunk_by_default_and_refused_by_ml() {
    let desk = Desk::new();
    desk.write("in.csv", "winner,loser\nAnn,Bo\nAnn,Cy\nBo,Cy\nCy,Bo\n");
    let fit = desk.json("fit in.csv");
    assert_eq!((&fit["method"], &fit["abilities"][0]["player"]), (&"shrunk".into(), &"Ann".into()));
    assert!(fit["notes"][0]["message"].as_str().unwrap().contains("Ann won every contest"));
    desk.refuses("fit in.csv --method ml", 1, &["Ann won every contest", "--method shrunk"]);
}

#[test]
fn a_separating_covariate_is_named() {
    let desk = Desk::new();
    let fit = desk
        .write("in.csv", "winner,loser,winner_x,loser_x\nA,B,2,1\nC,D,5,3\nE,F,1,0\n")
        .json("fit in.csv --formula x");
    assert!(fit["method"] == "bias-reduced" && has_note(&fit, "separation"));
}

#[test]
fn groups_are_ranked_apart() {
    let desk = Desk::new();
    desk.write("in.csv", "winner,loser,n\nA,B,3\nB,A,1\nC,D,2\nD,E,2\nE,C,2\n");
    let fit = desk.json("fit in.csv --weights n --save model.json");
    assert_eq!(column(&fit["abilities"], "group"), [1.0, 1.0, 1.0, 2.0, 2.0]);
    assert_eq!(column(&fit["abilities"], "rank"), [1.0, 1.0, 1.0, 1.0, 2.0]);
    // Half of ln 3, with half the standard error of the log odds.
    close(&named(&fit["abilities"], "A")["ability"], 3f64.ln() / 2.0, 1e-8);
    close(&named(&fit["abilities"], "A")["se"], (1.0 / 3.0 + 1f64).sqrt() / 2.0, 1e-8);
    desk.write("next.csv", "winner,loser\nA,C\n").refuses(
        "predict model.json next.csv",
        1,
        &["line 2", "A and C", "never met"],
    );
    desk.refuses("versus model.json A C", 1, &["cannot be compared"]);
}

#[test]
fn wrong_calls_exit_with_2_and_bad_data_with_1() {
    let desk = Desk::new();
    for (options, status, words) in [
        ("--formula 'ch.res + SLV'", 1, &["SLV", "SVL", "^^^"][..]),
        ("--formula 'ch.res +'", 2, &["^"]),
        ("--level 95", 2, &["0.95"]),
        ("--dependence", 1, &["player term"]),
        ("--formula SVL --dependence --link logit", 2, &["probit", "shared-player"]),
        ("--se model --cluster winner", 2, &["--cluster"]),
        ("--se robust --bootstrap 100", 2, &["--bootstrap"]),
        ("--anchor 1500", 2, &["--units elo"]),
        ("--reference C99", 1, &["C99"]),
        ("--table nothing", 2, &["abilities"]),
        ("--save nowhere/model.json", 1, &["nowhere"]),
    ] {
        desk.refuses(&format!("fit {CHAMELEONS} {options}"), status, words);
    }
    desk.refuses("fit absent.csv", 1, &["absent.csv"]);
    desk.refuses(&format!("fit {SPRINGALL} --formula flav --dependence --ties half"), 1, &["share of a win"]);
}

#[test]
fn the_data_are_never_overwritten() {
    let desk = Desk::new();
    desk.write("in.csv", "winner,loser\nA,B\nB,A\n").refuses(
        "fit in.csv --save ./in.csv",
        2,
        &["overwritten"],
    );
    assert_eq!(desk.read("in.csv"), "winner,loser\nA,B\nB,A\n");
}

#[test]
fn names_stay_text_in_a_terminal_and_a_spreadsheet() {
    let desk = Desk::new();
    desk.write("in.csv", "winner,loser\n=1+1,\u{1b}[2J\n\u{1b}[2J,=1+1\n");
    desk.text("fit in.csv --save model.json");
    for command in [
        "fit in.csv",
        "versus model.json",
        "predict model.json in.csv",
        "diagnose in.csv",
        "simulate model.json",
    ] {
        let (text, csv) =
            (desk.text(&format!("{command} --format text")), desk.text(&format!("{command} --format csv")));
        assert!(!text.contains('\u{1b}') && !csv.contains('\u{1b}'), "{command}");
        assert!(csv.contains("'=1+1") && !csv.replace("'=1+1", "").contains("=1+1"), "{csv}");
    }
}

#[test]
fn a_closed_pipe_ends_quietly() {
    for format in ["csv", "json", "text"] {
        let desk = Desk::new();
        let mut command = desk
            .command(&format!("simulate --round-robin 200 --set 'sd[player]=1' --top all --format {format}"));
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        drop(child.stdout.take());
        let output = child.wait_with_output().unwrap();
        assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
    }
}

#[test]
fn the_examples_in_the_help_run() {
    let desk = Desk::new();
    for command in ["fit", "anova", "select", "cross-validate", "diagnose", "simulate", "study"] {
        let help = desk.text(&format!("{command} --help"));
        let examples = help.split_once("Example").unwrap().1.replace("\\\n", " ");
        let lines: Vec<&str> =
            examples.lines().filter_map(|line| line.trim().strip_prefix("pairfit ")).collect();
        assert!(!lines.is_empty(), "{help}");
        for line in lines.iter().map(|line| line.split(" > ").next().unwrap().replace("1000", "20")) {
            assert!(
                !desk
                    .text(&if command == "study" { format!("{line} --replicates 4") } else { line })
                    .is_empty()
            );
        }
    }
}

#[test]
fn grades_that_never_occur_are_named() {
    let desk = Desk::new();
    desk.write("in.csv", "a,b,result\nAnn,Bo,better\nAnn,Bo,worse\nBo,Ann,same\n");
    let notes = desk.json("fit in.csv --levels awful,worse,same,better,superb")["notes"].to_string();
    assert!(notes.contains(r#"leaves out \"awful\" and \"superb\""#), "{notes}");
}
