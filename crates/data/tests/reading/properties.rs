//! Seeded random tables: against a plain count, across thread counts, and full of faults.

use pairfit_data::{Column, Table};
use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use super::*;

fn write(rows: &[Vec<String>], delimiter: u8, terminator: csv::Terminator) -> Vec<u8> {
    let mut writer =
        csv::WriterBuilder::new().delimiter(delimiter).terminator(terminator).from_writer(Vec::new());
    rows.iter().for_each(|row| writer.write_record(row).unwrap());
    writer.into_inner().unwrap()
}

#[test]
fn a_file_of_many_waves_matches_a_plain_count_on_any_number_of_threads() {
    let mut rng = SmallRng::seed_from_u64(1);
    let mut rows = vec![["a", "b", "y", "n", "remark"].map(String::from).to_vec()];
    let (mut expected, mut line) = (BTreeMap::new(), 2);
    for row in 0..150_000 {
        // Names are of every length, and new ones keep coming.
        let mut name = || {
            let id = rng.random_range(0..50 + row / 500);
            format!("{}{id}{}", "n".repeat(id % 41), ["", "\"", ", jr", "\nb"][id % 4])
        };
        let (a, b) = (name(), name());
        // Until a -1 turns up near the end, 0 looks like a loss.
        let (level, weight) = (rng.random_range(usize::from(row < 149_000)..3), rng.random::<f64>());
        if a != b {
            expected.entry((a.clone(), b.clone())).or_insert(vec![0.0; 3])[level] += weight;
        }
        let remark = ["", "x,y,1,1,z\r\n\"x\",y,1,1,z"].choose(&mut rng).unwrap();
        rows.push(vec![a, b, ["-1", "0", "1"][level].to_owned(), weight.to_string(), remark.to_string()]);
        line += 1 + rows[row + 1].concat().matches('\n').count();
    }
    let (bytes, options) = (write(&rows, b',', csv::Terminator::CRLF), format!("{CODED} --weights n"));
    assert!(bytes.len() > 10 << 20);
    let call = Call::new(&bytes, &options);
    let on = |threads| {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| call.read())
    };
    let data = on(1);
    assert!(totals(&data.frame) == expected);
    assert!(on(2) == data && on(5) == data);
    Call::new([&bytes[..], b"x,y,oops,1,\r\n"].concat(), &options).fails(&[&format!("line {line},"), "oops"]);
}

#[test]
fn small_tables_survive_any_delimiter() {
    let names = [
        "Ann",
        "Bo Li",
        "O'Neil",
        "Lee, Ann",
        "A & M",
        "org/model-7b",
        "St. Gallen",
        "7",
        "Jo de la Cruz",
        "C#",
    ];
    let (mut rng, mut misread) = (SmallRng::seed_from_u64(2), Vec::new());
    for _ in 0..1000 {
        let (width, delimiter) = (rng.random_range(2..5), *b",;\t".choose(&mut rng).unwrap());
        let headers =
            [["winner", "loser", "n", "date"], ["Home Team", "Away Team", "Home Goals", "Kick Off"]];
        let mut rows = vec![headers.choose(&mut rng).unwrap().map(String::from)[..width].to_vec()];
        for _ in 0..rng.random_range(1..12) {
            let number = format!("{}{}5", rng.random_range(0..9), if delimiter == b';' { ',' } else { '.' });
            let [a, b] = [(); 2].map(|()| *names.choose(&mut rng).unwrap());
            rows.push([a, b, &number, "13/01/2024 15:00"].map(String::from)[..width].to_vec());
        }
        let bytes = write(&rows, delimiter, csv::Terminator::Any(b'\n'));
        let column = |c: usize| {
            (rows[0][c].clone(), Column::Text(rows[1..].iter().map(|row| row[c].clone()).collect()))
        };
        let loaded = Table::load(&Call::new(&bytes, "").contests).map(|table| table.columns);
        if loaded != Ok((0..width).map(column).collect()) {
            misread.push(String::from_utf8(bytes).unwrap());
        }
    }
    assert!(misread.is_empty(), "{} misread, such as {:#?}", misread.len(), &misread[..misread.len().min(8)]);
}

/// What [`Frame`] promises.
fn assert_sound(frame: &Frame) {
    let contests = &frame.contests;
    for cell in 0..contests.cells() {
        assert!(contests.size(cell) > 0.0 && contests.player1[cell] != contests.player2[cell]);
        for (variable, side) in frame.variables.iter().flat_map(|variable| [(variable, 0), (variable, 1)]) {
            assert!(match &variable.values {
                Values::Player => true,
                Values::Numeric(columns) => columns.iter().all(|x| x.at(contests, cell, side).is_finite()),
                Values::Factor { levels, codes } => (codes.at(contests, cell, side) as usize) < levels.len(),
            });
        }
    }
    let by_rows: f64 = contests.rows.iter().map(|row| row.weight * row.counts.iter().sum::<f64>()).sum();
    assert!((by_rows / contests.total() - 1.0).abs() < 1e-9);
}

#[test]
fn damaged_files_give_a_sound_frame_or_an_error() {
    let contests = "a,b,y,wa,wb,x_a,x_b,d\nA,B,1,2,1,0.5,3,2024-01-02\nB,C,0,0,4,1,2,13/01/2024\nC,A,0.5,1,1,7,1,1 May 2020 3:00\n";
    let files = [contests, "id,z,k\nA,1,u\nB,2,v\nC,5,u\n", ",A,B\nA,0,1\nB,2,0\n"];
    let damage: Vec<&str> =
        "\" , ; \n \r é \u{feff} NA - . : 0 1e308 1e-320 inf A tie 1,234 TRUE".split(' ').collect();
    let layouts = [DECIDED, CODED, COUNTED, "--player1 a --player2 b --scores wa,wb --weights y", "--matrix"];
    let formulas = [
        "player",
        "z * k",
        "scale(x)",
        "poly(x, 2)",
        "poly(z, 2, raw = TRUE)",
        "factor(x / z)",
        "I(d > 2021-01-01)",
    ];
    let extras = ["", "--ties drop", "--where d >= 2020-01-01", "--where x_a < x_b", "--reference k=v"];
    let (mut rng, mut sound) = (SmallRng::seed_from_u64(3), 0);
    for _ in 0..4000 {
        let [contests, players, matrix] = files.map(|file| {
            let mut bytes = file.as_bytes().to_vec();
            for _ in 0..rng.random_range(0..3) {
                let at = rng.random_range(0..bytes.len());
                bytes.splice(at..at + rng.random_range(0..2), damage.choose(&mut rng).unwrap().bytes());
            }
            bytes
        });
        let [layout, formula, extra] =
            [&layouts[..], &formulas, &extras].map(|list| *list.choose(&mut rng).unwrap());
        let options =
            format!("{layout} {extra} --formula {formula}").replace(DECIDED, "--winner a --loser b");
        let call = Call::new(if layout == "--matrix" { matrix } else { contests }, &options).players(players);
        let frames =
            [read(&call.request()).map(|data| data.frame), call.fixtures(None).map(|data| data.frame)];
        sound += frames.into_iter().flatten().inspect(assert_sound).count();
    }
    assert!(sound > 1000, "{sound}");
}

#[test]
fn unweighted_rows_match_a_plain_count_however_many_the_players() {
    // These sizes take each way of looking up names and cells.
    for players in [30, 1000, 20_000] {
        let (mut rng, mut expected) = (SmallRng::seed_from_u64(3), BTreeMap::new());
        let mut text = "a;b;y;x\r\n".to_owned();
        let mut sum = 0.0;
        for row in 0..120_000 {
            // Half of the players join late.
            let among = if row < 80_000 { players / 2 } else { players };
            let [a, b] =
                [(); 2].map(|()| rng.random_range(0..among)).map(|id| format!("{}{id}", "p".repeat(id % 35)));
            let (level, x) = (rng.random_range(0..4), f64::from(rng.random_range(-3..3)) * 1.125);
            if a != b && level < 3 {
                expected.entry((a.clone(), b.clone())).or_insert(vec![0.0; 3])[level] += 1.0;
                sum += x;
            }
            text += &format!(
                "{a};{b};{};{}\r\n",
                ["b", "tie", "a", "NA"][level],
                x.to_string().replace('.', ",")
            );
        }
        assert!(totals(&Call::new(&text, CODED).read().frame) == expected, "{players}");
        let frame = Call::new(&text, &format!("{CODED} --formula first:x")).read().frame;
        let [Scoped::Contest(x)] = numeric(&frame, 1) else { panic!("not a contest variable") };
        assert!(totals(&frame) == expected, "{players}");
        assert_eq!(x.iter().enumerate().map(|(cell, x)| x * frame.contests.size(cell)).sum::<f64>(), sum);
    }
}
