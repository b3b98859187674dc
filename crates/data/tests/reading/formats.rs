//! Every format gives what CSV gives, for each of the three tables.

use std::io::{Cursor, Write};
use std::path::Path;
use std::sync::Arc;

use arrow_array::types::Int32Type;
use arrow_array::*;
use pairfit_data::{Column, Table};
use parquet::arrow::ArrowWriter;
use parquet::basic::Compression;
use parquet::file::properties::WriterProperties;
use rand::rngs::SmallRng;
use rand::{RngExt, SeedableRng};

use super::*;

const TABLES: [&str; 3] = [
    "judge,left,right,winner,day,rest_left,rest_right\n\
     7,Zoë,B & o,left,2024-01-31,1.5,2\n8,B & o,Cy,tie,2024-02-01,,1\n7,Cy,Zoë,right,2024-02-02,3,0.25\n\
     8,Zoë,Cy,tie,2024-03-01,1,1\n8,Cy,B & o,left,2023-12-31,2,2\n",
    "id,size,kind\nCy,3.5,u\nZoë,1,v\nB & o,2,u\n",
    "judge,years\n8,30\n7,41\n",
];
const OPTIONS: &str = "--formula rest + size:years + kind --where day >= 2024-01-01";

fn grid(table: &str) -> Vec<Vec<&str>> {
    table.lines().map(|line| line.split(',').collect()).collect()
}

fn gzip(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes.as_ref()).unwrap();
    encoder.finish().unwrap()
}

/// An object for each row, without the keys of missing values.
fn objects(table: &str) -> Vec<Value> {
    let rows = grid(table);
    let object = |row: &Vec<&str>| {
        let members = rows[0].iter().zip(row).filter(|(_, value)| !value.is_empty());
        members.map(|(key, value)| (*key, value.parse().unwrap_or_else(|_| json!(value)))).collect::<Value>()
    };
    rows[1..].iter().map(object).collect()
}

/// Columns of integers, numbers or, made by `text`, strings.
fn batch(table: &str, text: fn(Vec<&str>) -> ArrayRef) -> RecordBatch {
    let rows = grid(table);
    let column = |at: usize| -> ArrayRef {
        let values: Vec<&str> = rows[1..].iter().map(|row| row[at]).collect();
        if values.iter().all(|value| value.parse::<i64>().is_ok()) {
            Arc::new(Int64Array::from_iter(values.iter().map(|value| value.parse().ok())))
        } else if values[0].parse::<f64>().is_ok() {
            Arc::new(Float64Array::from_iter(values.iter().map(|value| value.parse().ok())))
        } else {
            text(values)
        }
    };
    RecordBatch::try_from_iter((0..rows[0].len()).map(|at| (rows[0][at], column(at)))).unwrap()
}

fn plain(values: Vec<&str>) -> ArrayRef {
    Arc::new(StringArray::from(values))
}

fn parquet(batch: &RecordBatch, compression: Compression) -> Vec<u8> {
    let properties = WriterProperties::builder().set_compression(compression).build();
    let mut writer = ArrowWriter::try_new(Vec::new(), batch.schema(), Some(properties)).unwrap();
    writer.write(batch).unwrap();
    writer.into_inner().unwrap()
}

/// A workbook of named sheets. A cell such as `d45322` is a date, by its serial number.
fn workbook(sheets: &[(&str, &str)]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let mut part = |name: &str, xml: &str| {
        zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(xml.as_bytes()).unwrap();
    };
    let relation = |id: usize, kind: &str, target: &str| {
        let kinds = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
        format!(r#"<Relationship Id="r{id}" Type="{kinds}/{kind}" Target="{target}"/>"#)
    };
    let (mut list, mut relations) = (String::new(), String::new());
    for (id, (name, table)) in (1..).zip(sheets) {
        let mut xml = String::new();
        for (row, values) in (1..).zip(grid(table)) {
            xml += &format!(r#"<row r="{row}">"#);
            for (column, value) in ('A'..).zip(values).filter(|(_, value)| !value.is_empty()) {
                let cell = match (value.parse::<f64>(), value.strip_prefix('d').map(str::parse::<f64>)) {
                    (Ok(number), _) => format!("><v>{number}</v>"),
                    (_, Some(Ok(serial))) => format!(r#" s="1"><v>{serial}</v>"#),
                    _ => format!(r#" t="inlineStr"><is><t>{}</t></is>"#, value.replace('&', "&amp;")),
                };
                xml += &format!(r#"<c r="{column}{row}"{cell}</c>"#);
            }
            xml += "</row>";
        }
        part(&format!("xl/{id}.xml"), &format!("<worksheet><sheetData>{xml}</sheetData></worksheet>"));
        list += &format!(r#"<sheet name="{name}" sheetId="{id}" r:id="r{id}"/>"#);
        relations += &relation(id, "worksheet", &format!("{id}.xml"));
    }
    let root = relation(1, "officeDocument", "xl/workbook.xml");
    part("_rels/.rels", &format!("<Relationships>{root}</Relationships>"));
    part("xl/_rels/workbook.xml.rels", &format!("<Relationships>{relations}</Relationships>"));
    part("xl/workbook.xml", &format!("<workbook><sheets>{list}</sheets></workbook>"));
    part(
        "xl/styles.xml",
        r#"<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="14"/></cellXfs></styleSheet>"#,
    );
    zip.finish().unwrap().into_inner()
}

fn in_memory(batch: RecordBatch) -> Source {
    Source::batches("frame", batch.schema(), vec![batch])
}

fn of_columns<const N: usize>(columns: [(&str, ArrayRef); N], options: &str) -> Call {
    Call { contests: in_memory(RecordBatch::try_from_iter(columns).unwrap()), ..Call::new("", options) }
}

fn expected() -> Frame {
    let frame = Call::new(TABLES[0], OPTIONS).players(TABLES[1]).judges(TABLES[2]).read().frame;
    assert_eq!(summary(&frame), "Cy-Zoë [1.0, 0.0, 0.0]; Zoë-B & o [0.0, 0.0, 1.0]; Zoë-Cy [0.0, 1.0, 0.0]");
    frame
}

#[test]
fn every_kind_of_file_reads_like_csv() {
    type Writer = fn(&str) -> Vec<u8>;
    let lines: Writer =
        |table| objects(table).iter().map(|row| format!("{row}\r\n")).collect::<String>().into();
    let writers: [(&str, Writer); 12] = [
        ("tabs", |table| table.replace(',', "\t").into()),
        ("gzip", |table| [gzip(&table[..9]), gzip(&table[9..])].concat()),
        ("JSON", lines),
        ("JSON", |table| objects(table).iter().map(|row| format!("\n \n{row}")).collect::<String>().into()),
        ("JSON", |table| objects(table).iter().map(|row| format!("{row:#}\n")).collect::<String>().into()),
        ("JSON", |table| {
            serde_json::to_string_pretty(&objects(table)).unwrap().replace('ë', "\\u00eb").into()
        }),
        ("gzip, JSON", |table| gzip(json!(objects(table)).to_string())),
        ("Parquet", |table| parquet(&batch(table, plain), Compression::SNAPPY)),
        ("Parquet", |table| parquet(&batch(table, plain), Compression::ZSTD(Default::default()))),
        ("Parquet", |table| parquet(&batch(table, plain), Compression::GZIP(Default::default()))),
        ("sheet \"Data\"", |table| workbook(&[("Data", table)])),
        ("1 title row", |table| workbook(&[("Empty", ""), ("Data", &format!("Season 2024\n\n{table}\n\n"))])),
    ];
    for (said, write) in writers {
        let data =
            Call::new(write(TABLES[0]), OPTIONS).players(write(TABLES[1])).judges(write(TABLES[2])).read();
        assert_eq!(data.frame, expected(), "{said}");
        assert!(data.reading.layout.contains(said), "{}", data.reading.layout);
    }
}

#[test]
fn every_kind_of_arrow_string_reads_like_csv() {
    let kinds: [fn(Vec<&str>) -> ArrayRef; 4] = [
        plain,
        |values| Arc::new(LargeStringArray::from(values)),
        |values| Arc::new(StringViewArray::from(values)),
        |values| Arc::new(DictionaryArray::<Int32Type>::from_iter(values)),
    ];
    for kind in kinds {
        let [contests, players, judges] = TABLES.map(|table| in_memory(batch(table, kind)));
        let call = Call { contests, players: Some(players), judges: Some(judges), ..Call::new("", OPTIONS) };
        assert_eq!(call.read().frame, expected());
        let stored = parquet(&batch(TABLES[0], kind), Compression::UNCOMPRESSED);
        assert_eq!(Call::new(stored, OPTIONS).players(TABLES[1]).judges(TABLES[2]).read().frame, expected());
    }
}

#[test]
fn long_tables_of_every_kind_agree() {
    let mut rng = SmallRng::seed_from_u64(4);
    let rows = (0..300_000).map(|row| {
        let [a, b] = [(); 2].map(|()| rng.random_range(0..20 + row / 1000));
        format!("player {a},player {b},{}\n", ["a", "b", "tie", ""][rng.random_range(0..4)])
    });
    let text = format!("a,b,y\n{}", rows.collect::<String>());
    let mut call = Call::new(&text, CODED);
    let expected = call.read();
    let coded = batch(&text, |values| {
        Arc::new(DictionaryArray::<Int32Type>::from_iter(
            values.into_iter().map(|x| (!x.is_empty()).then_some(x)),
        ))
    });
    for source in [
        Source::Table(Arc::new(Table::load(&call.contests).unwrap())),
        save(&call.folder, "plain", parquet(&batch(&text, plain), Compression::SNAPPY)),
        save(&call.folder, "coded", parquet(&coded, Compression::SNAPPY)),
        save(&call.folder, "array", json!(objects(&text)).to_string()),
        in_memory(coded),
    ] {
        call.contests = source;
        let data = call.read();
        assert!(data.frame == expected.frame && data.reading.dropped == expected.reading.dropped);
    }
}

#[test]
fn a_folder_of_parts_is_one_table() {
    let mut call = Call::new("", "--where season == '2023/24'");
    let root = call.folder.path().join("votes");
    let put = |path: &str, bytes: Vec<u8>| {
        std::fs::create_dir_all(root.join(Path::new(path).parent().unwrap())).unwrap();
        std::fs::write(root.join(path), bytes).unwrap();
    };
    let part = |table: &str| parquet(&batch(table, plain), Compression::SNAPPY);
    put("season=2022%2F23/part-0.parquet", part("winner,loser\nCy,Bo\n"));
    put("season=2023%2F24/part-0.parquet", part("winner,loser\nAnn,Bo\n"));
    put("season=2023%2F24/part-1.parquet", part("loser,winner\nBo,Ann\nAnn,Bo\n"));
    put("season=2023%2F24/.part-1.parquet.crc", vec![1]);
    put("_SUCCESS", Vec::new());
    call.contests = Source::Path(root.clone());
    assert_eq!(summary(&call.read().frame), "Ann-Bo [0.0, 2.0]; Bo-Ann [0.0, 1.0]");
    put("season=2023%2F24/part-2.parquet", part("winner,other\nBo,Ann\n"));
    call.fails(&["part-2.parquet", "no column `loser`"]);
    put("season=2023%2F24/part-2.parquet", b"PAR1".into());
    call.fails(&["part-2.parquet", "whole Parquet file"]);
}

#[test]
fn typed_columns_keep_their_meaning() {
    let players = |one: ArrayRef, two: ArrayRef| {
        of_columns([("winner", one), ("loser", two)], "").read().frame.contests.players
    };
    let (odd, floats) =
        (Arc::new(Int64Array::from(vec![(1 << 53) + 1])), Arc::new(Float64Array::from(vec![7.0])));
    assert_eq!(players(odd, floats), ["7", "9007199254740993"]);
    assert_eq!(
        players(Arc::new(UInt64Array::from(vec![u64::MAX])), plain(vec!["x"])),
        ["18446744073709551615", "x"]
    );
    let json =
        Call::new(r#"{"winner": 9007199254740993, "loser": 9007199254740992, "tags": [{"a": "}"}]}"#, "");
    assert_eq!(json.read().frame.contests.players.len(), 2);

    // 2024-01-01 is day 19,723 of Unix time. An hour before it began, it had begun in Rome.
    let midnight = 19_723 * 86_400;
    let kept = |column: ArrayRef, condition: &str| {
        let columns = [("winner", plain(vec!["z", "z"])), ("loser", plain(vec!["a", "b"])), ("x", column)];
        summary(&of_columns(columns, &format!("--where {condition}")).read().frame)
    };
    let columns: [(ArrayRef, &str); 7] = [
        (
            Arc::new(
                TimestampMillisecondArray::from(vec![(midnight - 3600) * 1000 - 1, (midnight - 3600) * 1000])
                    .with_timezone("Europe/Rome"),
            ),
            "x >= 2024-01-01",
        ),
        (Arc::new(Date32Array::from(vec![19_722, 19_723])), "x >= 2024-01-01"),
        (Arc::new(TimestampSecondArray::from(vec![midnight - 1, midnight])), "x >= 2024-01-01"),
        (
            Arc::new(
                TimestampSecondArray::from(vec![midnight - 3601, midnight - 3600]).with_timezone("+01:00"),
            ),
            "x >= 2024-01-01",
        ),
        (Arc::new(BooleanArray::from(vec![None, Some(true)])), "x"),
        (Arc::new(Float32Array::from(vec![0.2, 0.1])), "x < 0.15"),
        (Arc::new(Decimal128Array::from(vec![149, 150]).with_precision_and_scale(5, 2).unwrap()), "x == 1.5"),
    ];
    for (column, condition) in columns {
        assert_eq!(kept(column, condition), "z-b [0.0, 1.0]", "{condition}");
    }
}

#[test]
fn only_the_columns_in_use_must_make_sense() {
    let nested = Arc::new(ListArray::from_iter_primitive::<Int32Type, _, _>([Some([Some(1)])])) as ArrayRef;
    let columns = [("turns", nested), ("winner", plain(vec!["Ann"])), ("loser", plain(vec!["Bo"]))];
    let file = parquet(&RecordBatch::try_from_iter(columns).unwrap(), Compression::SNAPPY);
    assert_eq!(summary(&Call::new(&file, "").read().frame), "Ann-Bo [0.0, 1.0]");
    Call::new(&file, "--weights turns").fails(&["`turns` is of type List"]);
}

#[test]
fn each_batch_may_have_a_dictionary_of_its_own() {
    let coded = |table| batch(table, |values| Arc::new(DictionaryArray::<Int32Type>::from_iter(values)));
    let [one, two] = ["winner,loser\nAnn,Bo\nCy,Di", "winner,loser\nCy,Di"].map(coded);
    let contests =
        Source::batches("frame", one.schema(), vec![two.slice(0, 0), one.clone(), two, one.slice(1, 1)]);
    assert_eq!(
        summary(&Call { contests, ..Call::new("", "") }.read().frame),
        "Ann-Bo [0.0, 1.0]; Cy-Di [0.0, 3.0]"
    );
    // R's `read.csv` may make a factor of scores.
    let call =
        Call { contests: in_memory(coded("a,b,wa,wb\nAnn,Bo,NA,NA\nAnn,Bo,3,12")), ..Call::new("", COUNTED) };
    assert_eq!(summary(&call.read().frame), "Ann-Bo [12.0, 3.0]");
}

#[test]
fn a_factor_keeps_the_order_of_its_levels() {
    let grades = DictionaryArray::new(Int8Array::from(vec![1, 0]), plain(vec!["low", "high"]));
    let columns =
        [("winner", plain(vec!["A"; 2])), ("loser", plain(vec!["B"; 2])), ("grade", Arc::new(grades) as _)];
    let mut call = of_columns(columns, "--formula player:grade");
    assert_eq!(call.read().encoding.levels["grade"], ["low", "high"]);
    let mut table = Table::load(&call.contests).unwrap();
    table.columns[2].1 = Column::Factor { levels: vec!["9".into(), "1".into()], codes: vec![1, 0] };
    call.contests = Source::Table(table.into());
    assert_eq!(call.read().encoding.levels["grade"], ["9", "1"]);
}

#[test]
fn sheets_are_chosen_by_name_and_their_cells_located() {
    // Excel's day 45,292 is 2024-01-01.
    let results = "winner,loser,day,x\nAnn,Bo,d45291.9,1\n\nBo,Ann,d45292,many\n";
    let book = workbook(&[("About", "Notes,by Ann\n"), ("Results", results)]);
    let data = Call::new(&book, "--sheet results --where day >= 2024-01-01").read();
    assert_eq!(summary(&data.frame), "Bo-Ann [0.0, 1.0]");
    Call::new(&book, "--sheet Results --weights x").fails(&["row 4, column `x`", "many"]);
    Call::new(&book, "").fails(&["\"About\"", "--sheet", "Results"]);
    Call::new(&book, "--sheet Result").fails(&["no sheet", "did you mean `Results`"]);
    Call::new(results, "--sheet Results").fails(&["--sheet needs an xlsx"]);
}

#[test]
fn a_workbook_past_the_limit_is_refused() {
    let mut book = workbook(&[("Data", TABLES[0])]);
    // An entry of the central directory states its unpacked size at byte 24.
    let entry = book.windows(4).position(|bytes| bytes == b"PK\x01\x02").unwrap();
    book[entry + 24..entry + 28].copy_from_slice(&(3_u32 << 29).to_le_bytes());
    Call::new(book, "").fails(&["more than 1 GB", "CSV"]);
}

#[test]
fn a_file_that_is_cut_short_is_an_error() {
    let json = json!(objects(TABLES[0])).to_string();
    let stored = parquet(&batch(TABLES[0], plain), Compression::SNAPPY);
    for whole in [gzip(TABLES[0]), json.into_bytes(), stored, workbook(&[("Data", TABLES[0])])] {
        for lost in [1, 7, whole.len() / 2] {
            Call::new(&whole[..whole.len() - lost], "").fails(&["contests.csv"]);
        }
    }
    Call::new("{\"winner\": 1, \"loser\": 2}\n{\"winner\": 1, loser}\n", "").fails(&["record 2"]);
    Call::new("[[1, 2]]", "").fails(&["record 1", "not an object"]);
}

#[test]
fn damaged_binary_files_give_a_frame_or_an_error() {
    let (mut rng, mut refused) = (SmallRng::seed_from_u64(5), 0);
    let stored = parquet(&batch(TABLES[0], plain), Compression::UNCOMPRESSED);
    for whole in [stored, workbook(&[("Data", TABLES[0])]), json!(objects(TABLES[0])).to_string().into()] {
        for _ in 0..500 {
            let mut bytes = whole.clone();
            bytes[rng.random_range(0..whole.len())] = rng.random();
            refused += usize::from(read(&Call::new(bytes, "--formula rest").request()).is_err());
        }
    }
    assert!(refused > 300, "{refused}");
}
