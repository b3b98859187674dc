//! Files as people save and type them.

use std::sync::atomic::{AtomicUsize, Ordering};

use pairfit_contests::{ErrorKind, Monitor};
use pairfit_data::{Column, Table};

use super::*;

const CLEAN: &str = "winner,loser,weight\nZoë Müller,Bo,2.5\nBo,Zoë Müller,1250.5\n";

#[test]
fn saved_and_typed_files_read_like_a_clean_one() {
    let utf16 = |bytes: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{}", CLEAN.replace(',', "\t")).encode_utf16().flat_map(bytes).collect::<Vec<u8>>()
    };
    let texts = [
        CLEAN.to_owned(),
        format!("\u{feff}{CLEAN}"),
        CLEAN.replace('\n', "\r\n"),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace('\n', ",,\n\n,,,,\n"),
        CLEAN.replace(',', " , "),
        CLEAN.replace(',', "|"),
        CLEAN.replace(',', ";").replace('.', ",").replace("1250", "1.250"),
        CLEAN.replace("1250.5", "\"1,250.5\""),
        CLEAN.replace("Bo", " \"Bo\" ").replace(" Müller", "\u{a0}Mu\u{308}ller"),
        CLEAN.replace("winner", "Winner").replace("weight", "WEIGHT "),
        CLEAN.replace("2.5\n", "2.5\nwinner,loser,weight\n"),
        CLEAN.trim_end().to_owned(),
        format!("League results,,\nExported,2024-05-01,\n\n{CLEAN}"),
    ];
    let latin1 = CLEAN.chars().map(|c| c as u8).collect();
    for bytes in texts.map(String::into_bytes).into_iter().chain([
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
        latin1,
    ]) {
        let data = Call::new(&bytes, &format!("{DECIDED} --weights weight")).read();
        let text = String::from_utf8_lossy(&bytes);
        assert_eq!(summary(&data.frame), "Bo-Zoë Müller [0.0, 1250.5]; Zoë Müller-Bo [0.0, 2.5]", "{text}");
        assert_eq!((data.reading.rows, data.notes.len()), (2, 0), "{text}");
    }
}

#[test]
fn a_mark_that_may_separate_thousands_is_not_guessed() {
    let total = |rows: &str| Call::new(rows, COUNTED).read().frame.contests.counts[1][0];
    assert_eq!(total("a,b,wa,wb\nAnn,Bo,1.234,1\n"), 1.234);
    assert_eq!(total("a;b;wa;wb\nAnn;Bo;1,234;0,5\n"), 1.234);
    assert_eq!(total("a;b;wa;wb\nAnn;Bo;1.234;1\nBo;Ann;0.5;1\n"), 1.234);
    assert_eq!(total("a;b;wa;wb\nAnn;Bo;1.234.567;1\n"), 1_234_567.0);
    assert_eq!(total("a;b;wa;wb\nAnn;Bo;1.234;0,5\n"), 1234.0);
    assert_eq!(total("a,b,wa,wb\nAnn,Bo,\"1,234\",0.5\n"), 1234.0);
    Call::new("a;b;wa;wb\nAnn;Bo;1.234;5\n", COUNTED).fails(&["1.234", "thousands"]);
    Call::new("a;b;wa;wb;x\nAnn;Bo;1,234;0.5;0,5\n", COUNTED).fails(&["1,234", "thousands"]);
    assert_eq!(total("a,b,wa,wb,sets\nAnn,Bo,1.234,1,\"3,4\"\n"), 1.234);
    Call::new("a,b,wa,wb\nAnn,Bo,\"1,234\",1\n", COUNTED).fails(&["1,234", "thousands"]);
}

#[test]
fn a_title_as_wide_as_the_table_is_not_its_header() {
    for title in [
        "League table, spring 2024\n",
        "# made by x, on y\n# see the site, or ask\n",
        "Exported,2024-05-01\n\n",
    ] {
        let data = Call::new(format!("{title}winner,loser\nAnn,Bo\nAnn,Bo\n"), "").read();
        assert_eq!(summary(&data.frame), "Ann-Bo [0.0, 2.0]", "{title}");
    }
    // Nor are players who are named like headers.
    let data = Call::new("cat,dog,winner\nleft,right,left\nright,left,left\n", "").read();
    assert_eq!(summary(&data.frame), "left-right [0.0, 1.0]; right-left [1.0, 0.0]");
}

#[test]
fn a_long_text_in_the_first_row_does_not_hide_the_separator() {
    let answer = "| a | table | in | Markdown |\n".repeat(1000);
    let data = Call::new(format!("model_a,model_b,answer,winner\nm,n,\"{answer}\",model_b\n"), "").read();
    assert_eq!(summary(&data.frame), "m-n [1.0, 0.0]");
}

#[test]
fn names_typed_in_two_ways_are_pointed_out() {
    let data = Call::new("winner,loser\nO'Neil,A-B\nO’Neil,A–B\n", "").read();
    let said = note(&data, "names-differ-in-case");
    assert!(said.contains("O’Neil") && said.contains("A–B"), "{said}");
}

#[test]
fn names_that_our_csv_made_inert_read_back_as_they_were() {
    let call = Call::new("winner,loser\n'=1+1,'@bo\n'-x,'+y\n=1+1,'t Hooft\n", "--formula x")
        .players("id,x\n=1+1,1\n@bo,2\n-x,3\n+y,4\n't Hooft,5\n");
    assert_eq!(call.read().frame.contests.players, ["'t Hooft", "+y", "-x", "=1+1", "@bo"]);
}

#[test]
fn tables_past_the_limits_are_refused() {
    Call::new(format!("winner,loser\nAnn,\"{}", "x".repeat(65 << 20)), DECIDED).fails(&["line 2", "64 MB"]);
    Call::new(format!("winner,loser{}\nAnn,Bo\n", ",".repeat(100_000)), DECIDED).fails(&["100,000 columns"]);
    let rows: String = (0..10_001).map(|row| format!("Ann,Bo,k{row}\n")).collect();
    Call::new(format!("winner,loser,k\n{rows}"), "--formula player:k").fails(&["`k`", "10,000 levels"]);
}

#[test]
fn broken_files_are_errors_that_name_the_line() {
    let after = |rows: &str| Call::new(format!("winner,loser\n\"Ann\nLee\",Bo\n\nBo,Cy\n{rows}"), DECIDED);
    after("Lee, Ann,Bo\n").fails(&["line 6", "3 fields", "header has 2"]);
    after("Ann\n").fails(&["line 6", "1 field"]);
    after("\"Ann,Bo\nCy,Di\n").fails(&["line 6", "quote"]);
    after("\"Ann,Bo\n\"Cy\",Di\n").fails(&["line 6", "quote"]);
    Call::new("winner,loser,Winner,winner\nAnn,Bo,x,y\n", DECIDED).fails(&["columns 1 and 4"]);
    Call::new("", DECIDED).fails(&["contests.csv", "no table"]);
    Call::new(b"\xd0\xcf\x11\xe0\x00\x00", DECIDED).fails(&["not a text file"]);
    let late =
        [format!("winner,loser\n{}", "Annabel,Boris\n".repeat(400_000)).as_bytes(), b"Zo\xeb,Bo\n"].concat();
    Call::new(late, DECIDED).fails(&["line 400002", "UTF-8"]);
}

#[test]
fn tables_in_memory_take_the_same_path() {
    let mut call =
        Call::new("winner,loser,weight\n1,2,0.5\n2,10,\n10,1,2\n", &format!("{DECIDED} --weights weight"));
    let from_file = call.read().frame;
    assert_eq!(from_file.contests.players, ["1", "2", "10"]);
    let mut table = Table::load(&call.contests).unwrap();
    assert_eq!(
        table.columns[2],
        ("weight".to_owned(), Column::Text(["0.5", "", "2"].map(String::from).into()))
    );
    table.columns[0].1 = Column::Number(vec![1.0, 2.0, 10.0]);
    table.columns[2].1 = Column::Number(vec![0.5, f64::NAN, 2.0]);
    call.contests = Source::Table(table.clone().into());
    assert_eq!(call.read().frame, from_file);
    table.columns[2].1 = Column::Number(vec![0.5, f64::INFINITY, 2.0]);
    call.contests = Source::Table(table.clone().into());
    call.fails(&["row 2, column `weight`", "inf"]);
    table.columns[2].1 = Column::Number(vec![0.5]);
    call.contests = Source::Table(table.into());
    call.fails(&["`weight` is not as long"]);
}

#[test]
fn reading_stops_soon_after_it_is_asked_to() {
    /// Asks to stop once it has been consulted twice.
    struct Impatient(AtomicUsize);
    impl Monitor for Impatient {
        fn is_cancelled(&self) -> bool {
            self.0.fetch_add(1, Ordering::Relaxed) >= 2
        }
    }
    // The fault in the last row is never reached.
    let call = Call::new(format!("winner,loser\n{}Cy\n", "Annabel,Boris\n".repeat(400_000)), DECIDED);
    let error = read(&Request { monitor: &Impatient(0.into()), ..call.request() }).unwrap_err();
    assert_eq!(error.kind, ErrorKind::Cancelled);
}

#[test]
fn empty_rows_and_repeated_headers_are_skipped_deep_in_a_file() {
    let rows = "Annabel,Boris\n".repeat(1000);
    for idle in [
        ",",
        " ,\t",
        "\"\",\"\"",
        "winner,loser",
        "\u{feff}winner,loser",
        " winner , loser ",
        "\"winner\",loser",
    ] {
        let data = Call::new(format!("winner,loser\n{rows}{idle}\n{rows}"), DECIDED).read();
        assert_eq!(
            (data.reading.rows, summary(&data.frame)),
            (2000, "Annabel-Boris [0.0, 2000.0]".into()),
            "{idle}"
        );
    }
}
