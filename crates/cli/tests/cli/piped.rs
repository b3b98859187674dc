//! Tables on standard input.

use std::fs::File;

use super::*;

fn piped(desk: &Desk, line: &str) -> Output {
    desk.command(line).stdin(File::open(desk.0.path().join("in.csv")).unwrap()).output().unwrap()
}

#[test]
fn a_table_that_is_read_twice_may_be_piped() {
    let desk = Desk::new();
    let rows = "Ann,Bo,0.8\nBo,Cy,0.3\nCy,Ann,0.4\nAnn,Bo,0.6\nBo,Ann,0.1\n".repeat(6);
    desk.write("in.csv", format!("a,b,result\n{rows}"));
    for line in [
        "fit - --se robust --format csv",
        "cross-validate - --against 1 --format csv",
        "study --schedule - --covariate 'x=normal(0,1)' --formula x --set x=0,1 --replicates 5 --format csv",
    ] {
        let output = piped(&desk, line);
        assert_eq!(
            String::from_utf8_lossy(&output.stdout),
            desk.text(&line.replace(" - ", " in.csv ")),
            "{output:?}"
        );
    }
    let error = String::from_utf8(piped(&desk, "fit - --players -").stderr).unwrap();
    assert!(error.contains("can be read only once"), "{error}");
}
