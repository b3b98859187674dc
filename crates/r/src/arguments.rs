//! R's values as the objects and options of a request.

use pairfit_bridge::{Object, number};
use savvy::ffi::SEXP;
use savvy::{Error, ListSexp, Result, Sexp, TypedSexp, get_external_pointer_addr};
use serde_json::{Map, Value};

use crate::NA;
use crate::results::Handle;
use crate::strings::{elements, names, with_text};

/// A list of a pointer that [`Handle`] made and, for a model, the bytes that outlive the session.
pub fn object(handle: Sexp) -> Result<Object> {
    let handle = ListSexp::try_from(handle)?;
    let pointer = handle.get("pointer").filter(Sexp::is_external_pointer).ok_or(Error::InvalidPointer)?;
    // SAFETY: the package puts only handles there, and R makes them null when it reads them from a file.
    if let Ok(object) =
        unsafe { get_external_pointer_addr(pointer.0).map(|address| &*address.cast::<Handle>()) }
    {
        return Ok(object.0.clone());
    }
    Ok(Object::Saved(savvy::RawSexp::try_from(handle.get("bytes").ok_or(Error::InvalidPointer)?)?.to_vec()))
}

/// A named list as options.
pub fn keywords(list: &ListSexp) -> Result<Map<String, Value>> {
    names(list)?
        .into_iter()
        .zip(list.values_iter())
        .map(|(name, value)| Ok((name, argument(value)?)))
        .collect()
}

/// An argument as JSON. A vector of one is a scalar.
pub fn argument(value: Sexp) -> Result<Value> {
    let whole = |x: i32, value: Value| if x == NA { "NA".into() } else { value };
    let items: Vec<Value> = match value.into_typed() {
        TypedSexp::Null(_) => return Ok(Value::Null),
        TypedSexp::List(list) if list.get_attrib("names")?.is_some() => return Ok(keywords(&list)?.into()),
        TypedSexp::List(list) => return list.values_iter().map(argument).collect(),
        TypedSexp::Integer(values) => values.iter().map(|&x| whole(x, x.into())).collect(),
        TypedSexp::Logical(values) => {
            values.as_slice_raw().iter().map(|&x| whole(x, (x != 0).into())).collect()
        }
        TypedSexp::Real(values) => values.iter().copied().map(number).collect(),
        TypedSexp::String(values) => {
            let text = |&string: &SEXP| with_text(string, |text| text.unwrap_or("NA").into());
            elements(&values)?.iter().map(text).collect::<Result<_>>()?
        }
        _ => return Err(Error::new("an option must be a vector, a list or a formula")),
    };
    Ok(<[Value; 1]>::try_from(items).map_or_else(Value::Array, |[only]| only))
}
