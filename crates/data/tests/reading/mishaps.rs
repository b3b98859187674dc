//! Files that were exported, joined or edited in ways that could silently change the contests.

use super::*;

const ROWS: &str = "Ann,Bo\nBo,Cy\nCy,Ann\nAnn,Bo\n";

fn contests(text: impl AsRef<[u8]>, options: &str) -> String {
    summary(&Call::new(text, options).read().frame)
}

#[test]
fn margins_are_known_by_their_sums() {
    let matrix = ",a,b,c,Σ\na,,2,1,3\nb,1,,4,5\nc,0,2,,2\nΣ,1,4,5,10\n";
    Call::new(matrix, "").fails(&["\"Σ\" is a margin"]);
    assert_eq!(Call::new(matrix.replace("4,5\n", "4,6\n"), "").read().frame.contests.players.len(), 4);
}

#[test]
fn row_numbers_are_never_ids() {
    let sized = |table: &str| Call::new("winner,loser\n1,2\n2,3\n3,1\n", "--formula size").players(table);
    for header in ["", "X", "...1", "index"] {
        let call = sized(&format!("{header},id,size\n1,3,30\n2,1,10\n3,2,20\n"));
        assert_eq!(numeric(&call.read().frame, 0), [Scoped::Player(vec![10.0, 20.0, 30.0])]);
    }
    let call = sized("index,label,size\n1,a,10\n2,b,20\n3,c,30\n");
    assert_eq!(numeric(&call.read().frame, 0), [Scoped::Player(vec![10.0, 20.0, 30.0])]);
    sized(",student_no,size\n1,3,30\n2,1,10\n3,2,20\n").fails(&["row numbers", "`student_no`"]);
    let call =
        Call::new("winner,loser\n101,105\n", "--formula size").players(",name,size\n105,Bo,2\n101,Ann,1\n");
    assert_eq!(numeric(&call.read().frame, 0), [Scoped::Player(vec![1.0, 2.0])]);
}

#[test]
fn ids_in_another_case_do_not_move_the_join() {
    let call = Call::new(format!("winner,loser\n{ROWS}"), "--formula size");
    call.players("name,rival,size\nANN,Bo,1\nBO,Cy,2\nCY,Ann,3\n").fails(&["no row for players", "`name`"]);
}

#[test]
fn one_legacy_byte_does_not_recode_the_file() {
    let text = |last: &[u8]| ["winner,loser,remark\nZoë,Bo,\nBo,Zoë,\n".as_bytes(), last].concat();
    assert_eq!(contests(text(b"Bo,Cy,caf\xe9\n"), DECIDED), contests(text(b"Bo,Cy,\n"), DECIDED));
    Call::new(text(b"Bo,Zo\xeb,\n"), DECIDED).fails(&["line 4", "not UTF-8"]);
}

#[test]
fn whole_ids_may_have_a_point() {
    assert_eq!(
        contests("winner,loser\n1,2.0\n2,1.0\n", DECIDED),
        contests("winner,loser\n1,2\n2,1\n", DECIDED)
    );
}

#[test]
fn another_column_cannot_turn_thousands_into_decimals() {
    let weighted = format!("{DECIDED} --weights n");
    for text in
        ["winner,loser,n,sets\nAnn,Bo,\"3,101\",\"3,4\"\n", "winner;loser;n;day\nAnn;Bo;3.101;12.03\n"]
    {
        Call::new(text, &weighted).fails(&["line 2", "decimal or separate thousands"]);
    }
    for (other, total) in [("2,5", 3103.5), ("2.5", 5.601), ("1.000,5", 4101.5)] {
        let text = format!("winner;loser;n;version\nAnn;Bo;3.101;3.5\nBo;Ann;{other};1,5\n");
        assert!((Call::new(text, &weighted).read().frame.contests.total() - total).abs() < 1e-9, "{other}");
    }
}

#[test]
fn rows_between_stray_quotes_are_pointed_out() {
    let data = Call::new("winner,loser,place\nAnn,Bo,\"\nBo,Cy,Rome\nCy,Ann,\"\n", DECIDED).read();
    assert!(note(&data, "rows-in-quotes").contains("line 2"));
    assert_eq!(Call::new("winner,loser,place\nAnn,Bo,\"Rome,\nItaly\"\n", DECIDED).read().notes, []);
}

#[test]
fn joined_files_may_repeat_the_header_but_not_reorder_it() {
    let joined = |header: &str| format!("winner,loser\n{ROWS}{header}\n{ROWS}");
    for header in ["Winner,LOSER", "\u{feff}\"winner\",\"loser\""] {
        assert_eq!(contests(joined(header), ""), contests(joined(""), ""));
    }
    Call::new(joined("loser,winner"), "").fails(&["second header"]);
}

#[test]
fn nested_json_is_no_name() {
    Call::new(r#"{"winner":{"0":"Ann"},"loser":{"0":"Bo"}}"#, DECIDED)
        .fails(&["list or an object", "records"]);
    assert_eq!(
        contests(r#"{"winner":"A","loser":"B","talk":[1]}"#, DECIDED),
        contests("winner,loser\nA,B\n", DECIDED)
    );
}

#[test]
fn the_header_shows_the_separator() {
    let text = "Results\nwinner;loser;x;y\nAnn;Bo;1,5;2,25\nBo;Ann;1,5;2,25\n";
    assert_eq!(contests(text, DECIDED), contests("winner,loser\nAnn,Bo\nBo,Ann\n", DECIDED));
}

#[test]
fn row_names_may_lack_a_header() {
    let plain = contests("winner,loser\nAnn,Bo\nBo,Cy\n", DECIDED);
    assert_eq!(contests("\"winner\"\t\"loser\"\n\"1\"\tAnn\tBo\n\"2\"\tBo\tCy\n", DECIDED), plain);
    Call::new("winner,loser\n1,2,\n2,3,\n3,1,late\n", DECIDED).fails(&["line 4", "3 fields"]);
    Call::new("winner,loser\nSmith, J,Bo\nJones, K,Cy\n", DECIDED).fails(&["line 2", "3 fields"]);
}
