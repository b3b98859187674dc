//! The formula's variables: finding, joining, typing and transforming them.

use super::*;

const CHAIN: &str = "winner,loser\nA,B\nB,C\nC,D\nD,E\nA,B\n";
/// Out of order, and with a player who never plays.
const TRAITS: &str = "id,x,kind\nE,9,b\nC,4,10\nZ,100,z\nA,1,b\nD,8,a\nB,2,B\n";

fn with_traits(options: &str) -> Call {
    Call::new(CHAIN, &format!("{DECIDED} --formula {options}")).players(TRAITS)
}

#[track_caller]
fn assert_close(found: &Scoped<f64>, expected: &[f64]) {
    let found = match found {
        Scoped::Player(values) | Scoped::Contest(values) => values.clone(),
        Scoped::Side(sides) => sides.concat(),
    };
    let close = found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-12);
    assert!(close && found.len() == expected.len(), "{found:?}");
}

fn factor(levels: &[&str], codes: Scoped<u32>) -> Values {
    Values::Factor { levels: levels.iter().map(|&level| level.to_owned()).collect(), codes }
}

#[test]
fn transforms_are_those_of_r() {
    // poly(x, 3) and scale(log(x)) for x = c(1, 2, 4, 8, 9).
    let frame =
        with_traits("poly(x, 3) + scale(log(x)) + poly(x, 2, raw = TRUE) + offset(-x/2)").read().frame;
    let poly = [
        [-0.533152856602998, -0.39284947328642, -0.112242706653263, 0.448970826613051, 0.589274209929629],
        [0.524309682906821, -0.0559942379803401, -0.731742882697627, -0.143803383904055, 0.407230821675201],
        [-0.347354401460387, 0.402199833269922, 0.127972674222248, -0.676426992317596, 0.493608886285813],
    ];
    (0..3).for_each(|degree| assert_close(&numeric(&frame, 0)[degree], &poly[degree]));
    let scaled =
        [-1.36404597508585, -0.620285271006318, 0.123475433073217, 0.867236137152752, 0.993619675866202];
    assert_close(&numeric(&frame, 1)[0], &scaled);
    assert_close(&numeric(&frame, 2)[1], &[1.0, 4.0, 16.0, 64.0, 81.0]);
    assert_eq!(frame.offsets, [Scoped::Player(vec![-0.5, -1.0, -2.0, -4.0, -4.5])]);
}

#[test]
fn side_variables_are_scaled_over_both_sides_of_every_contest() {
    // The six values are 1, 1, 4, 2, 2, 2: mean 2 and variance 6/5.
    let expected = [-1.0, 2.0, 0.0, 0.0].map(|x| x / 1.2_f64.sqrt());
    for rows in ["A,B,2,0,1,2\nA,B,0,1,4,2\n", "A,B,1,0,1,2\nA,B,0,1,4,2\nA,B,1,0,1,2\n"] {
        let call = Call::new(format!("a,b,wa,wb,x_a,x_b\n{rows}"), &format!("{COUNTED} --formula scale(x)"));
        assert_close(&numeric(&call.read().frame, 0)[0], &expected);
    }
}

#[test]
fn side_variables_differ_as_the_player_columns_do() {
    for (headers, options) in [
        ("winner_name,loser_name,loser_ht,winner_ht", "--formula ht"),
        ("player1,player2,rest2,rest1", "--formula rest"),
        ("HomeTeam,AwayTeam,AwayShots,HomeShots", "--formula Shots"),
        ("Winner,Loser,Age (loser),Age (winner)", "--formula age"),
        ("text_chosen,text_not_chosen,not_chosen_n,chosen_n", "--formula n"),
        ("winner,loser,l_ace,w_ace", "--side ace=w_ace,l_ace --formula ace"),
    ] {
        let [one, two, ..] = headers.split(',').collect::<Vec<_>>()[..] else { unreachable!() };
        let call =
            Call::new(format!("{headers}\nA,B,1,2\n"), &format!("--winner {one} --loser {two} {options}"));
        assert_eq!(numeric(&call.read().frame, 0), [Scoped::Side([vec![2.0], vec![1.0]])], "{headers}");
    }
}

#[test]
fn scopes_mix_and_truth_is_one() {
    let rows = "a,b,y,rain,neutral,wet\nA,B,1,3,TRUE,yes\nC,A,0,5,False,no\n";
    let options =
        format!("{CODED} --formula I(x * rain) + first:neutral + I(1 - wet) + wet + I(player == 'C')");
    let frame = Call::new(rows, &options).players(TRAITS).read().frame;
    assert_eq!(numeric(&frame, 0), [Scoped::Side([vec![3.0, 20.0], vec![6.0, 5.0]])]);
    assert_eq!(numeric(&frame, 1), [Scoped::Side([vec![1.0, 1.0], vec![0.0, 0.0]])]);
    assert_eq!(numeric(&frame, 2), [Scoped::Contest(vec![1.0, 0.0])]);
    assert_eq!(numeric(&frame, 3), [Scoped::Contest(vec![0.0, 1.0])]);
    assert_eq!(frame.variables[4].values, factor(&["no", "yes"], Scoped::Contest(vec![1, 0])));
    assert_eq!(numeric(&frame, 5), [Scoped::Player(vec![0.0, 0.0, 1.0])]);
}

#[test]
fn levels_are_sorted_and_the_reference_comes_first() {
    let data = with_traits("kind + factor(2 * x)").read();
    assert_eq!(
        data.frame.variables[0].values,
        factor(&["10", "B", "a", "b"], Scoped::Player(vec![3, 1, 0, 2, 3]))
    );
    assert_eq!(data.encoding.levels["factor(2 * x)"], ["2", "4", "8", "16", "18"]);
    let data = with_traits("kind + factor(x) --reference kind=a --reference x=4 --reference D").read();
    assert_eq!(
        data.frame.variables[0].values,
        factor(&["a", "10", "B", "b"], Scoped::Player(vec![3, 2, 1, 0, 3]))
    );
    assert_eq!((data.encoding.levels["factor(x)"][0].as_str(), data.reference_player), ("4", Some(3)));

    let named =
        |references: &str| Call::new("winner,loser\nBoris,t=0.7\n", &format!("{DECIDED} {references}"));
    assert_eq!(named("--reference t=0.7").read().reference_player, Some(1));
    named("--reference Borsi").fails(&["Borsi", "did you mean `Boris`"]);
    named("--reference Boris --reference t=0.7").fails(&["two players"]);
    with_traits("kind --reference kind=z").fails(&["\"z\" is not a level"]);
    with_traits("kind --reference knid=a").fails(&["did you mean `kind`"]);
}

#[test]
fn a_player_who_lacks_a_covariate_is_listed_and_filled_in() {
    let data = with_traits("x + kind").players("id,x,kind\nA,1,v\nB,NA,u\nC,2,\nD,3,v\nE,6,v\n").read();
    assert_eq!(data.frame.incomplete_players, [1, 2]);
    assert_eq!(numeric(&data.frame, 0), [Scoped::Player(vec![1.0, 3.0, 2.0, 3.0, 6.0])]);
    assert_eq!(data.frame.variables[1].values, factor(&["u", "v"], Scoped::Player(vec![1, 0, 0, 1, 1])));
    assert!(note(&data, "incomplete-players").contains("B (no x) and C (no kind)"));
}

#[test]
fn judges_are_joined_by_id() {
    let rows = "winner,loser,student\nA,B,1\nA,B,2\nA,B,3\nA,C,4\nA,B,\n";
    let call = |formula: &str| {
        Call::new(rows, &format!("{DECIDED} --judge student --formula {formula}"))
            .judges("student,sex\n4,NA\n3,F\n2,M\n1,F\n")
    };
    let data = call("player:sex[student]").read();
    assert_eq!(data.frame.variables[1].values, factor(&["F", "M"], Scoped::Contest(vec![0, 1, 0])));
    assert_eq!((&data.frame.contests.counts[1], data.reading.dropped), (&vec![1.0; 3], 2));
    assert!(note(&data, "rows-missing").contains("the judge's sex (line 5)"));
    assert_eq!(call("player:judge").read().encoding.levels["judge"], ["1", "2", "3", "4"]);
    assert_eq!(call("player").read().frame.contests.total(), 5.0);
    call("player:sex").judges("student,sex\n1,F\n").fails(&["judges.csv", "judge \"2\"", "line 3"]);
}

#[test]
fn faults_in_variables_are_located() {
    with_traits("knid").fails(&["`knid`", "did you mean `kind`"]);
    with_traits("log(x - 1)").fails(&["players.csv, line 5, column `x`", "x is 1", "log(x - 1)"]);
    with_traits("sqrt(x - 2)").fails(&["line 5", "not a finite number"]);
    with_traits("log(kind)").fails(&["line 5", "\"b\" is not a number"]);
    with_traits("poly(x, 5)").fails(&["more different values"]);
    with_traits("scale(x > 0)").fails(&["more different values"]);
    with_traits("x").players(TRAITS.replace("D,8", "D,no")).fails(&[
        "line 6, column `x`",
        "\"no\"",
        "factor(x)",
    ]);
    with_traits("x").players("id,x\nA,1%\nB,2%\nC,3%\nD,4%\nE,5%\n").fails(&["\"1%\"", "units"]);
    with_traits("x").players(TRAITS.replace("D,", "d,")).fails(&["no row for player \"D\"", "\"d\""]);
    with_traits("x").players(TRAITS.replace("Z,", "E,")).fails(&["line 4", "\"E\"", "line 2"]);
}

#[test]
fn a_name_in_two_places_must_be_chosen() {
    let call = |formula| {
        Call::new("winner,loser,winner_x,loser_x\nA,B,5,6\n", &format!("{DECIDED} --formula {formula}"))
            .players(TRAITS)
    };
    call("x").fails(&["players.csv", "x[side] or x[player]"]);
    assert_eq!(numeric(&call("x[..]").read().frame, 0), [Scoped::Player(vec![1.0, 2.0])]);
    assert_eq!(numeric(&call("x[side]").read().frame, 0), [Scoped::Side([vec![5.0], vec![6.0]])]);
}

#[test]
fn a_column_may_serve_several_variables() {
    let options = format!("{CODED} --side z=x_a,x_a --formula x + first:x_a + z + log(x_b)");
    let frame = Call::new("a,b,y,x_a,x_b\nAnn,Bo,1,2,1\nBo,Ann,1,3,1\n", &options).read().frame;
    assert_eq!(numeric(&frame, 0), [Scoped::Side([vec![2.0, 3.0], vec![1.0, 1.0]])]);
    assert_eq!(numeric(&frame, 2), [Scoped::Contest(vec![2.0, 3.0])]);
    assert_eq!(numeric(&frame, 3), [Scoped::Side([vec![2.0, 3.0], vec![2.0, 3.0]])]);
    assert_eq!(numeric(&frame, 4), [Scoped::Contest(vec![0.0, 0.0])]);
}
