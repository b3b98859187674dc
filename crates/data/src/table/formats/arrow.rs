//! Arrow record batches, from a data frame or a Parquet file.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::*;
use arrow_array::{
    Array, ArrayAccessor, ArrayRef, PrimitiveArray, RecordBatch, StringArray, downcast_integer_array,
};
use arrow_schema::{DataType, SchemaRef, TimeUnit};
use jiff::Timestamp;
use jiff::fmt::temporal::DateTimeParser;
use jiff::tz::TimeZone;
use pairfit_contests::{Error, Result};

use crate::table::field::Field;
use crate::table::group::Group;
use crate::table::sheet::Sheet;
use crate::table::{BLOCK_ROWS, Block, Blocks, Input, Source};

/// Named record batches.
#[derive(Debug)]
pub struct ArrowSource {
    name: String,
    schema: SchemaRef,
    batches: Vec<RecordBatch>,
}

impl Source {
    /// The key, in a field's metadata, of a dictionary that only saves space and does not hold categories.
    pub const PLAIN_TEXT: &str = "pairfit.plain_text";

    /// Record batches of this schema, which messages call `name`.
    pub fn batches(name: &str, schema: SchemaRef, mut batches: Vec<RecordBatch>) -> Self {
        batches.retain(|batch| batch.num_rows() > 0);
        Self::Arrow(Arc::new(ArrowSource { name: name.to_owned(), schema, batches }))
    }
}

impl ArrowSource {
    pub(crate) fn open(&self) -> Result<Input> {
        let mut sheet = Sheet::new(&self.name, self.schema.fields().iter().map(|field| field.name()));
        let (mut blocks, mut rows) = (Vec::new(), 0);
        for batch in &self.batches {
            let declared =
                Vec::from_iter(batch.columns().iter().zip(self.batches[0].columns()).map(|(own, first)| {
                    let dictionaries = own.as_any_dictionary_opt().zip(first.as_any_dictionary_opt());
                    dictionaries.is_some_and(|(own, first)| Arc::ptr_eq(own.values(), first.values()))
                }));
            for at in (0..batch.num_rows()).step_by(BLOCK_ROWS) {
                let size = BLOCK_ROWS.min(batch.num_rows() - at);
                let columns = batch.columns().iter().map(|array| Some(array.slice(at, size))).collect();
                blocks.push(Arrays::block(columns, declared.clone(), size, &mut rows));
            }
        }
        let blocks = Blocks::once(blocks.into_iter().map(Ok))?;
        let is_plain =
            |&column: &usize| self.schema.field(column).metadata().contains_key(Source::PLAIN_TEXT);
        let columns = Vec::from_iter((0..sheet.headers.len()).filter(|column| !is_plain(column)));
        declare_levels(&mut sheet, &blocks, &columns)?;
        Ok(Input { sheet, blocks })
    }
}

/// Takes the order of each dictionary among these columns from the first block.
pub(super) fn declare_levels(sheet: &mut Sheet, blocks: &Blocks, columns: &[usize]) -> Result<()> {
    blocks.head(columns, 1, |blocks| {
        let [Block::Arrow(first)] = blocks else { return Ok(()) };
        for &column in columns {
            if let Some(dictionary) =
                first.columns[column].as_ref().and_then(|array| array.as_any_dictionary_opt())
            {
                let values = spelt(dictionary.values());
                let mut levels = Vec::from_iter((0..values.len() as i64).map(Field::Integer));
                if look_up(&values, &mut levels, 1).is_some() {
                    sheet.declare_levels(
                        column,
                        levels.into_iter().map(|level| level.text().unwrap_or_default()),
                    );
                }
            }
        }
        Ok(())
    })
}

/// Some rows of the columns that were read.
pub(crate) struct Arrays {
    columns: Vec<Option<ArrayRef>>,
    /// Which of them are known to have the dictionary of the first block, whose levels the sheet declares.
    declared: Vec<bool>,
    pub rows: usize,
    before: u64,
}

impl Arrays {
    /// The block after the `total` rows so far, to which its own are added.
    pub(super) fn block(
        columns: Vec<Option<ArrayRef>>,
        declared: Vec<bool>,
        rows: usize,
        total: &mut u64,
    ) -> Block {
        *total += rows as u64;
        Block::Arrow(Self { columns, declared, rows, before: *total - rows as u64 })
    }

    pub fn groups(
        &self,
        sheet: &Sheet,
        columns: &[usize],
        visit: &mut dyn FnMut(&mut Group) -> Result<()>,
    ) -> Result<()> {
        let array = |&column: &usize| Some((column, spelt(self.columns.get(column)?.as_ref()?)));
        let arrays: Vec<(usize, ArrayRef)> = columns.iter().filter_map(array).collect();
        let mut group = Group::new(sheet);
        group.divide(0..self.rows).try_for_each(|rows| {
            group.reset(&rows, self.before);
            for (column, array) in &arrays {
                let fields = group.column_mut(*column);
                fields.zip(rows.clone()).for_each(|(field, row)| *field = Field::Integer(row as i64));
                let levels = sheet.levels.get(column).filter(|_| self.declared.get(*column) == Some(&true));
                let array = levels.map_or(&**array, |_| array.as_any_dictionary().keys());
                look_up(array, &mut group.fields[*column..], group.width).ok_or_else(|| {
                    let (name, header, kind) = (&sheet.name, &sheet.headers[*column], array.data_type());
                    Error::data(format!("{name}: column `{header}` is of type {kind}"))
                        .help("convert it to text, numbers, truth values or dates")
                })?;
                if let Some(levels) = levels {
                    for field in group.column_mut(*column) {
                        *field =
                            field.number().map_or(Field::BLANK, |code| Field::level(levels, code as usize));
                    }
                }
            }
            visit(&mut group)
        })
    }
}

/// The array, as text if it holds what a [`Field`] cannot: dates, and integers past 2^63.
fn spelt(array: &ArrayRef) -> ArrayRef {
    fn texts<T: ArrowPrimitiveType>(
        array: &dyn Array,
        spell: impl Fn(&PrimitiveArray<T>, usize) -> Option<String>,
    ) -> ArrayRef {
        let text = |row| array.is_valid(row).then(|| spell(array.as_primitive(), row)).flatten();
        Arc::new(StringArray::from_iter((0..array.len()).map(text)))
    }
    fn moments<T: ArrowTemporalType<Native = i64>>(array: &dyn Array) -> ArrayRef {
        // The clock is that of the column's zone, as the data frame shows it.
        let zone = match array.data_type() {
            DataType::Timestamp(_, Some(zone)) => DateTimeParser::new().parse_time_zone(&**zone).ok(),
            _ => None,
        };
        let zone = zone.unwrap_or(TimeZone::UTC);
        texts::<T>(array, |times, row| {
            let instant =
                Timestamp::from_microsecond(times.value_as_datetime(row)?.and_utc().timestamp_micros());
            // Data frames hold dates as midnights.
            Some(zone.to_datetime(instant.ok()?).to_string().trim_end_matches("T00:00:00").replace('T', " "))
        })
    }
    match array.data_type() {
        DataType::Date32 => {
            texts::<Date32Type>(array, |days, row| Some(days.value_as_date(row)?.to_string()))
        }
        DataType::Date64 => moments::<Date64Type>(array),
        DataType::Timestamp(TimeUnit::Second, _) => moments::<TimestampSecondType>(array),
        DataType::Timestamp(TimeUnit::Millisecond, _) => moments::<TimestampMillisecondType>(array),
        DataType::Timestamp(TimeUnit::Microsecond, _) => moments::<TimestampMicrosecondType>(array),
        DataType::Timestamp(TimeUnit::Nanosecond, _) => moments::<TimestampNanosecondType>(array),
        DataType::UInt64 if array.as_primitive::<UInt64Type>().values().iter().any(|x| x >> 63 == 1) => {
            texts::<UInt64Type>(array, |numbers, row| Some(numbers.value(row).to_string()))
        }
        DataType::Decimal32(..) => texts::<Decimal32Type>(array, |x, row| Some(x.value_as_string(row))),
        DataType::Decimal64(..) => texts::<Decimal64Type>(array, |x, row| Some(x.value_as_string(row))),
        DataType::Decimal128(..) => texts::<Decimal128Type>(array, |x, row| Some(x.value_as_string(row))),
        DataType::Decimal256(..) => texts::<Decimal256Type>(array, |x, row| Some(x.value_as_string(row))),
        DataType::Dictionary(..) => {
            array.as_any_dictionary().with_values(spelt(array.as_any_dictionary().values()))
        }
        _ => Arc::clone(array),
    }
}

/// Replaces every `step`th field, which is a position in the array or blank, by the value there. The array has
/// been [`spelt`]; if its type still has no meaning here, the result is `None`.
fn look_up<'a>(array: &'a dyn Array, fields: &mut [Field<'a>], step: usize) -> Option<()> {
    fn each<'a, A: ArrayAccessor>(
        (fields, step): (&mut [Field<'a>], usize),
        array: A,
        read: impl Fn(A::Item) -> Field<'a>,
    ) {
        let nulls = array.nulls();
        for field in fields.iter_mut().step_by(step) {
            *field = match *field {
                Field::Integer(at) if nulls.is_none_or(|nulls| nulls.is_valid(at as usize)) => {
                    read(array.value(at as usize))
                }
                _ => Field::BLANK,
            };
        }
    }
    fn text(text: &str) -> Field<'_> {
        Field::Text(text.as_bytes())
    }
    let to = (fields, step);
    #[allow(clippy::unnecessary_cast, reason = "the macro repeats the cast for every type of integer")]
    let () = downcast_integer_array!(
        array => each(to, array, |x| Field::Integer(x as i64)),
        DataType::Utf8 => each(to, array.as_string::<i32>(), text),
        DataType::LargeUtf8 => each(to, array.as_string::<i64>(), text),
        DataType::Utf8View => each(to, array.as_string_view(), text),
        DataType::Binary => each(to, array.as_binary::<i32>(), Field::Text),
        DataType::Boolean => each(to, array.as_boolean(), |truth| text(if truth { "true" } else { "false" })),
        DataType::Float16 => each(to, array.as_primitive::<Float16Type>(), |x| Field::Number(x.into())),
        DataType::Float32 => each(to, array.as_primitive::<Float32Type>(), |x| Field::Number(widened(x))),
        DataType::Float64 => each(to, array.as_primitive::<Float64Type>(), Field::Number),
        DataType::Null => to.0.iter_mut().step_by(step).for_each(|field| *field = Field::BLANK),
        DataType::Dictionary(..) => {
            look_up(array.as_any_dictionary().keys(), to.0, step)?;
            look_up(array.as_any_dictionary().values(), to.0, step)?;
        }
        _ => return None,
    );
    Some(())
}

/// The short decimal that a single-precision number stands for, if there is one: 0.1, and not 0.10000000149.
fn widened(x: f32) -> f64 {
    let rounded = [1e1, 1e3, 1e5, 1e7].map(|scale| (f64::from(x) * scale).round() / scale);
    rounded.into_iter().find(|&y| y as f32 == x).unwrap_or(x.into())
}
