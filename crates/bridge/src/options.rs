//! Keyword arguments as the library's options, which are spelt as on the command line.

use pairfit::{Error, Result};
use pairfit_contests::wording::nearest;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Number, Value, json};

/// The options whose default is called `auto`.
const AUTOMATIC: [&str; 4] = ["link", "ties", "method", "se"];

/// The arguments that have yet to be used.
pub(crate) struct Options {
    given: Map<String, Value>,
    known: Vec<String>,
}

fn fields(options: impl Serialize) -> Map<String, Value> {
    match json!(options) {
        Value::Object(fields) => fields,
        _ => Map::new(),
    }
}

/// The names of a kind of options.
pub(crate) fn names<T: Default + Serialize>() -> Vec<String> {
    fields(T::default()).into_iter().map(|(name, _)| name).collect()
}

/// A number as an option. A whole one can also be a count or an id. JSON has no NaN or infinity, so those become text
/// and are refused.
pub fn number(x: f64) -> Value {
    if x.fract() == 0.0 && x.abs() < 9e15 {
        return (x as i64).into();
    }
    Number::from_f64(x).map_or_else(|| x.to_string().into(), Value::Number)
}

/// A value as it would be typed: `["a", ["b", "c"]]` is `a,b|c`.
fn typed(value: &Value, separator: &str) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Array(items) => items.iter().map(|item| typed(item, "|")).collect::<Vec<_>>().join(separator),
        other => other.to_string(),
    }
}

/// The first reading of a value that `accept` takes: itself, a list of one, a list of texts (`{"a": 1}` is
/// `["a=1"]`), or one text.
fn read<T>(name: &str, value: &Value, accept: impl Fn(&Value) -> serde_json::Result<T>) -> Result<T> {
    let texts = || match value {
        Value::Object(pairs) => {
            pairs.iter().map(|(name, value)| format!("{name}={}", typed(value, ","))).collect()
        }
        Value::Array(items) => items.iter().map(|item| typed(item, ",")).collect(),
        _ => json!([typed(value, ",")]),
    };
    accept(value).or_else(|error| {
        let text = (!value.is_object() && !value.is_boolean()).then(|| typed(value, ",").into());
        let other = [json!([value]), texts()].iter().chain(&text).find_map(|reading| accept(reading).ok());
        other.ok_or_else(|| Error::usage(format!("`{name}` cannot be {value}")).help(error.to_string()))
    })
}

impl Options {
    pub fn new(mut given: Map<String, Value>) -> Self {
        given.retain(|_, value| !value.is_null());
        if let Some(top) = given.get_mut("top").filter(|top| *top == "all") {
            *top = usize::MAX.into();
        }
        Self { given, known: Vec::new() }
    }

    /// Takes one argument, if it was given.
    pub fn one<T: DeserializeOwned>(&mut self, name: &str) -> Result<Option<T>> {
        self.known.push(name.to_owned());
        self.given.remove(name).map(|value| read(name, &value, |value| T::deserialize(value))).transpose()
    }

    /// Takes an argument that is any number of values.
    pub fn list<T: DeserializeOwned>(&mut self, name: &str) -> Result<Vec<T>> {
        Ok(self.one(name)?.unwrap_or_default())
    }

    /// Takes an argument that must be given.
    pub fn needed<T: DeserializeOwned>(&mut self, name: &str) -> Result<T> {
        self.one(name)?.ok_or_else(|| Error::usage(format!("`{name}` is missing")))
    }

    /// Takes the arguments that are fields of `T`, in place of those of `base`.
    pub fn over<T: Serialize + DeserializeOwned>(&mut self, base: T) -> Result<T> {
        let mut fields = fields(base);
        for (name, field) in &mut fields {
            self.known.push(name.clone());
            let Some(value) = self.given.remove(name) else { continue };
            let accept = |value: &Value| T::deserialize(json!({ name: value })).map(|_| value.clone());
            let automatic = value == "auto" && AUTOMATIC.contains(&&**name);
            *field = if automatic { Value::Null } else { read(name, &value, accept)? };
        }
        T::deserialize(Value::Object(fields)).map_err(|error| Error::usage(error.to_string()))
    }

    /// Takes the arguments that are fields of `T`, in place of its defaults.
    pub fn all<T: Default + Serialize + DeserializeOwned>(&mut self) -> Result<T> {
        self.over(T::default())
    }

    /// Refuses any argument that is left.
    pub fn finish(&self) -> Result<()> {
        let Some(name) = self.given.keys().next() else { return Ok(()) };
        let help = match nearest(name, self.known.iter().map(String::as_str)) {
            Some(near) => format!("did you mean `{near}`?"),
            None if self.known.is_empty() => "this call takes none".to_owned(),
            None => format!("the options are {}", self.known.join(", ")),
        };
        Err(Error::usage(format!("there is no option `{name}` here")).help(help))
    }
}
