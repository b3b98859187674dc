//! Large fits: the approximations that stand in, against exact values at a size where both run, and the limits.
#![expect(clippy::print_stdout, reason = "the manual quotes the errors that these tests measure")]

use pairfit_contests::{Frame, Scoped, Term, Values};
use pairfit_model::estimator::{Choices, Method, Plan, estimate};
use pairfit_model::family::Link;
use pairfit_model::inference::{Covariance, Loadings};
use pairfit_model::{Model, Structure};

use pairfit_numeric::vector::{dot, largest, mean_and_variance};
use rand::RngExt;
use rand::seq::SliceRandom;

use crate::oracle::{Law, assert_close};
use crate::tournaments::{Build, Schedule, by, league, model, normals, number, random};

const SCHEDULES: [Schedule; 8] = [
    Schedule::Mixed,
    Schedule::Uneven,
    Schedule::Hub,
    Schedule::Contemporaries(1),
    Schedule::Contemporaries(25),
    Schedule::Leagues(20),
    Schedule::Leagues(200),
    Schedule::Apart(7),
];

/// The relative error in each ability's approximate standard error. With `random_effect`, the abilities are a covariate
/// and a random effect.
fn errors(schedule: Schedule, players: u32, cells: usize, random_effect: bool) -> Vec<f64> {
    let (mut rng, law) = (random(4), Law::binary(Link::Logit));
    let pairs = schedule.pairs(&mut rng, players, cells);
    let mut frame = league(&mut rng, &pairs, law, 1.0, 1);
    if random_effect {
        frame.add("size", number(Scoped::Player(normals(&mut rng, frame.players(), 1.0))));
        frame.add_random(None);
    } else {
        // With a share of a win for every loser, maximum likelihood exists.
        frame.contests.counts.iter_mut().flatten().for_each(|count| *count += 0.2);
        frame.add_player();
    }
    let mut model = model(&frame, law);
    let fit =
        estimate(&model, &Choices { prior_sd: random_effect.then_some(1.5), ..Choices::default() }).unwrap();
    let [exact, approximate] = [false, true].map(|approximate| {
        if approximate {
            model.coding.design.forgo_factor();
        }
        let covariance = Covariance::model(&model, &fit).unwrap();
        assert_eq!(covariance.is_approximate(), approximate);
        Loadings::new(&model)
            .unwrap()
            .centred(&fit.optimum.theta, Some(&covariance))
            .unwrap()
            .variances
            .unwrap()
    });
    exact.iter().zip(approximate).map(|(exact, approximate)| (approximate / exact).sqrt() - 1.0).collect()
}

#[test]
fn sampled_standard_errors_are_within_five_percent() {
    for (schedule, random_effect) in
        SCHEDULES.into_iter().flat_map(|schedule| [(schedule, false), (schedule, true)])
    {
        let errors = errors(schedule, 600, 4000, random_effect);
        let (typical, worst) = ((dot(&errors, &errors) / errors.len() as f64).sqrt(), largest(&errors));
        println!(
            "{schedule:?}, random effect {random_effect}: root mean square {typical:.4}, worst {worst:.4}"
        );
        assert_close(worst, 0.0, 0.05, (schedule, random_effect));
    }
}

#[test]
fn sampled_differences_within_many_leagues_are_close() {
    let (mut rng, law) = (random(4), Law::binary(Link::Logit));
    let pairs = Schedule::Leagues(10).pairs(&mut rng, 4000, 60_000);
    let mut frame = league(&mut rng, &pairs, law, 1.0, 1);
    frame.add_player();
    let mut model = model(&frame, law);
    let fit = estimate(&model, &Choices { prior_sd: Some(1.0), ..Choices::default() }).unwrap();
    let exact = Covariance::model(&model, &fit).unwrap();
    model.coding.design.forgo_factor();
    let sampled = Covariance::model(&model, &fit).unwrap();
    let errors = |(i, j): (usize, usize)| -> (f64, f64) {
        let [exact, sampled] =
            [&exact, &sampled].map(|c| [c.entry(i, i), c.entry(i, i) + c.entry(j, j) - 2.0 * c.entry(i, j)]);
        [0, 1].map(|k| (sampled[k] / exact[k]).sqrt() - 1.0).into()
    };
    let (own, differences): (Vec<f64>, Vec<f64>) =
        pairs[2000..].iter().map(|&(i, j)| errors((i as usize, j as usize))).unzip();
    let [own, differences] = [own, differences]
        .map(|errors| [(dot(&errors, &errors) / errors.len() as f64).sqrt(), largest(&errors)]);
    println!(
        "400 leagues of 10, root mean square and worst: players {own:.4?}, differences {differences:.4?}"
    );
    assert_close(own[1], 0.0, 0.05, "players");
    assert_close(differences[0], 0.0, 0.05, "differences");
}

/// A method's results without a factor, against those of `exact` with one: the ratio of any sd, the ratio of the mean
/// standard error, and the root mean square difference in abilities, in standard errors.
fn without_a_factor(frame: &Frame, [exact, method]: [Method; 2]) -> [f64; 3] {
    let mut model = model(frame, Law::binary(Link::Logit));
    let mut fit = |method: Method, factored: bool| {
        if !factored {
            model.coding.design.forgo_factor();
        }
        let fit = estimate(&model, &by(method)).unwrap();
        let covariance = Covariance::model(&model, &fit).unwrap();
        let abilities =
            Loadings::new(&model).unwrap().centred(&fit.optimum.theta, Some(&covariance)).unwrap();
        (fit.spreads.first().map_or(1.0, |spread| spread.sd), abilities.values, abilities.variances.unwrap())
    };
    let ((sd, values, errors), (other_sd, other_values, other_errors)) =
        (fit(exact, true), fit(method, false));
    let total = |variances: &[f64]| variances.iter().map(|variance| variance.sqrt()).sum::<f64>();
    let squares: f64 = (0..values.len()).map(|i| (other_values[i] - values[i]).powi(2) / errors[i]).sum();
    [other_sd / sd, total(&other_errors) / total(&errors), (squares / values.len() as f64).sqrt()]
}

#[test]
fn fits_without_a_factor_are_close_to_those_with_one() {
    let schedules = [5, 10, 20, 60].map(|each| (Schedule::Mixed, each));
    for (schedule, each) in schedules.into_iter().chain([(Schedule::Leagues(10), 30)]) {
        let (mut rng, law) = (random(5), Law::binary(Link::Logit));
        let pairs = schedule.pairs(&mut rng, 500, 250 * each);
        let mut frame = league(&mut rng, &pairs, law, 1.5, 1);
        let mut fixed = frame.clone();
        fixed.add_player();
        frame.add_random(None);
        // Laplace's error is of the order of one over the contests that inform each effect.
        for (frame, methods, tolerances) in [
            (&frame, [Method::Ep; 2], [0.02, 0.05]),
            (&frame, [Method::Ep, Method::Laplace], [0.02 + 1.0 / each as f64, 0.35]),
            (&fixed, [Method::BiasReduced; 2], [0.05 + 0.5 / each as f64, 0.4]),
        ] {
            // The schedule alone understates the leverage of the few contests that join leagues.
            if methods[1] == Method::BiasReduced && !matches!(schedule, Schedule::Mixed) {
                continue;
            }
            let [sd, se, abilities] = without_a_factor(frame, methods);
            println!(
                "{schedule:?}, {each} each, {}: sd {sd:.3}, errors {se:.3}, abilities {abilities:.3}",
                methods[1]
            );
            assert_close(sd, 1.0, tolerances[0], (each, methods));
            assert_close(se, 1.0, tolerances[0], (each, methods));
            assert_close(abilities, 0.0, tolerances[1], (each, methods));
        }
    }
}

#[test]
fn a_ladder_is_not_flattened() {
    let (mut rng, law) = (random(8), Law::binary(Link::Logit));
    let mut pairs = Schedule::Contemporaries(25).pairs(&mut rng, 300, 4000);
    pairs.push((0, 300));
    let mut abilities = normals(&mut rng, 301, 1.5);
    for method in [Method::Shrunk, Method::BiasReduced] {
        let mut frame = Frame::of(&pairs);
        frame.play(&mut rng, 1, |frame, cell| law.chances(frame.gap(&abilities, cell), &[]));
        frame.add_player();
        let fit = estimate(&model(&frame, law), &Choices::default()).unwrap();
        assert_eq!(fit.method, method);
        assert_close(mean_and_variance(&fit.optimum.theta).1.sqrt(), 1.5, 0.4, method);
        abilities.sort_by(f64::total_cmp);
    }
}

#[test]
fn pairing_by_results_is_no_ladder() {
    let (mut rng, law) = (random(10), Law::binary(Link::Logit));
    let (abilities, mut order) = (normals(&mut rng, 200, 0.3), Vec::from_iter(0..200u32));
    let (mut pairs, mut wins) = (Vec::new(), [0; 200]);
    for _ in 0..7 {
        order.shuffle(&mut rng);
        order.sort_by_key(|&i| wins[i as usize]);
        for pair in order.chunks(2) {
            let lead = abilities[pair[0] as usize] - abilities[pair[1] as usize];
            let winner = usize::from(rng.random::<f64>() < law.chances(lead, &[])[0]);
            wins[pair[winner] as usize] += 1;
            pairs.push((pair[winner], pair[1 - winner]));
        }
    }
    let mut frame = Frame::of(&pairs);
    frame.contests.counts = vec![vec![0.0; 700], vec![1.0; 700]];
    frame.add_player();
    let fit = estimate(&model(&frame, law), &Choices::default()).unwrap();
    assert_eq!((fit.method, fit.notes.len()), (Method::Shrunk, 1), "{:?}", fit.notes);
}

/// With so many columns, Newton's method decides.
#[test]
fn one_column_among_many_decides_whether_estimates_exist() {
    let (mut rng, law) = (random(9), Law::binary(Link::Logit));
    let pairs = Schedule::Mixed.pairs(&mut rng, 10, 1500);
    let mut frame = league(&mut rng, &pairs, law, 0.5, 1);
    frame.add_player();
    let side = |values: Vec<f64>| number(Scoped::Side([values, vec![0.0; 1500]]));
    (0..40).for_each(|k| frame.add(&format!("x{k}"), side(normals(&mut rng, 1500, 1.0))));
    frame.add("rare", side([vec![1e4, 100.0, 1.0], vec![0.0; 1497]].concat()));
    for (last, method) in [(0.0, Method::Ml), (1.0, Method::BiasReduced)] {
        frame.contests.counts[0][..3].copy_from_slice(&[0.0, 0.0, 1.0 - last]);
        frame.contests.counts[1][..3].copy_from_slice(&[1.0, 1.0, last]);
        let plan = Plan::new(&model(&frame, law), &Choices::default()).unwrap();
        assert_eq!(plan.method, method);
        assert!(plan.notes.iter().all(|note| note.message.contains("rare separates")), "{:?}", plan.notes);
    }
}

#[test]
fn a_design_beyond_any_machine_is_refused_before_it_is_made() {
    let mut rng = random(6);
    let pairs = Schedule::Mixed.pairs(&mut rng, 10, 1000);
    let mut frame = league(&mut rng, &pairs, Law::binary(Link::Logit), 1.0, 1);
    let columns = Values::Numeric(vec![Scoped::Contest(vec![1.0; 1000]); 300]);
    let variables =
        ["a", "b", "c", "d"].map(|name| frame.variable(name, columns.clone()).variables[0]).to_vec();
    frame.terms.push(Term { variables });
    let error =
        Model::new(&frame, Structure { link: Link::Logit, ties: None, tie_credit: None }, &()).unwrap_err();
    assert!(error.message.contains("GB of memory") && error.help.is_some(), "{error}");
}

/// The existence check looks at a sample of the cells first, which must not hide the one result that matters.
#[test]
fn one_result_among_many_decides_whether_estimates_exist() {
    let (mut rng, law) = (random(7), Law::binary(Link::Logit));
    let mut pairs = Schedule::Mixed.pairs(&mut rng, 5, 20_000);
    pairs.extend([(5, 0); 3]);
    let mut frame = league(&mut rng, &pairs, law, 0.5, 1);
    frame.add_player();
    let mut with_column = frame.clone();
    let rare = (0..pairs.len()).map(|cell| f64::from((100..103).contains(&cell))).collect();
    with_column.add("rare", number(Scoped::Side([rare, vec![0.0; pairs.len()]])));
    let set = |frame: &mut Frame, first: usize, wins: [f64; 3]| {
        frame.contests.counts[0][first..first + 3].copy_from_slice(&wins.map(|win| 1.0 - win));
        frame.contests.counts[1][first..first + 3].copy_from_slice(&wins);
    };
    set(&mut with_column, 20_000, [1.0, 0.0, 1.0]);
    for (mut frame, first, remedy) in
        [(frame, 20_000, Method::Shrunk), (with_column, 100, Method::BiasReduced)]
    {
        for (wins, method) in
            [([1.0; 3], remedy), ([0.0, 1.0, 1.0], Method::Ml), ([1.0, 1.0, 0.0], Method::Ml)]
        {
            set(&mut frame, first, wins);
            assert_eq!(Plan::new(&model(&frame, law), &Choices::default()).unwrap().method, method);
        }
    }
}
