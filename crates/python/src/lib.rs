//! `pairfit._native`: Python's values to and from those of [`pairfit_bridge`].

mod tables;

use std::ffi::OsString;

use pairfit::Image;
use pairfit_bridge::{Failure, Object, Reply, Request};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::{PyByteArray, PyBytes, PyDict, PyList, PyMapping, PyString};
use serde_json::{Map, Number, Value};

use tables::{Batch, Table};

/// A model or a figure.
#[pyclass(frozen, module = "pairfit._native")]
struct Handle(Object);

fn exception(py: Python<'_>, failure: Failure) -> PyErr {
    let made = py
        .import("pairfit._errors")
        .and_then(|errors| errors.call_method1("of_kind", (failure.kind, failure.message)));
    made.map_or_else(|error| error, PyErr::from_value)
}

fn keywords(mapping: &Bound<'_, PyMapping>, depth: usize) -> PyResult<Map<String, Value>> {
    let pair = |pair: Bound<'_, PyAny>| {
        Ok((pair.get_item(0)?.str()?.to_string(), argument(&pair.get_item(1)?, depth + 1)?))
    };
    mapping.items()?.into_iter().map(pair).collect()
}

/// An argument as JSON. What JSON has no form for, such as a path or a date, is its text.
fn argument(value: &Bound<'_, PyAny>, depth: usize) -> PyResult<Value> {
    const DEEPEST: usize = 4;
    Ok(if value.is_none() {
        Value::Null
    } else if value.is_instance_of::<PyString>() || depth > DEEPEST {
        value.str()?.to_string().into()
    } else if let Ok(truth) = value.extract::<bool>() {
        truth.into()
    } else if let Ok(mapping) = value.cast::<PyMapping>() {
        keywords(mapping, depth)?.into()
    } else if let Ok(items) = value.try_iter() {
        items.map(|item| argument(&item?, depth + 1)).collect::<PyResult<_>>()?
    } else if let Some(number) = value.extract().ok().and_then(Number::from_i128) {
        number.into()
    } else if let Ok(number) = value.extract() {
        pairfit_bridge::number(number)
    } else {
        value.str()?.to_string().into()
    })
}

fn plain<'py>(py: Python<'py>, value: &Value) -> PyResult<Bound<'py, PyAny>> {
    match value {
        Value::Null => Ok(py.None().into_bound(py)),
        Value::Bool(truth) => truth.into_bound_py_any(py),
        Value::Number(number) if number.is_f64() => number.as_f64().into_bound_py_any(py),
        Value::Number(number) => number.as_i128().into_bound_py_any(py),
        Value::String(text) => text.into_bound_py_any(py),
        Value::Array(items) => {
            Ok(PyList::new(py, items.iter().map(|item| plain(py, item)).collect::<PyResult<Vec<_>>>()?)?
                .into_any())
        }
        Value::Object(fields) => {
            let dict = PyDict::new(py);
            fields.iter().try_for_each(|(name, value)| dict.set_item(name, plain(py, value)?))?;
            Ok(dict.into_any())
        }
    }
}

fn result(py: Python<'_>, reply: Reply) -> PyResult<Bound<'_, PyAny>> {
    match reply {
        Reply::Value(value) => plain(py, &value),
        Reply::Bytes(bytes) | Reply::Image(Image { pixels: bytes, .. }) => {
            Ok(PyBytes::new(py, &bytes).into_any())
        }
        Reply::Numbers(numbers) => {
            let fill = |bytes: &mut [u8]| {
                bytes
                    .as_chunks_mut()
                    .0
                    .iter_mut()
                    .zip(&numbers)
                    .for_each(|(bytes, x)| *bytes = x.to_ne_bytes());
                Ok(())
            };
            Ok(PyByteArray::new_with(py, size_of_val(&*numbers), fill)?.into_any())
        }
        Reply::Table(table) => Batch::new(table)?.into_bound_py_any(py),
        Reply::Object(object) => Handle(object).into_bound_py_any(py),
        Reply::Record(parts) => {
            let dict = PyDict::new(py);
            parts.into_iter().try_for_each(|(name, part)| dict.set_item(name, result(py, part)?))?;
            Ok(dict.into_any())
        }
    }
}

/// Runs one of the library's commands without the GIL. An object is a handle, or the bytes of a saved model.
#[pyfunction]
fn call<'py>(
    command: String,
    objects: Vec<Bound<'py, PyAny>>,
    tables: [Option<Bound<'py, Table>>; 3],
    options: &Bound<'py, PyMapping>,
) -> PyResult<Bound<'py, PyAny>> {
    let object = |object: &Bound<'_, PyAny>| match object.cast::<PyBytes>() {
        Ok(bytes) => Ok(Object::Saved(bytes.as_bytes().to_vec())),
        Err(_) => Ok(object.cast::<Handle>()?.get().0.clone()),
    };
    let request = Request {
        command,
        objects: objects.iter().map(object).collect::<PyResult<_>>()?,
        tables: tables.map(|table| table.map(|table| table.get().0.clone())),
        options: keywords(options, 0)?,
    };
    let py = options.py();
    let reply = py.detach(|| pairfit_bridge::call(request, || Python::attach(|py| py.check_signals())))?;
    result(py, reply.map_err(|failure| exception(py, failure))?)
}

/// Runs the `pairfit` command, and returns its exit status.
#[pyfunction]
fn main(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
    py.detach(|| pairfit_cli::run(arguments))
}

#[pymodule]
fn _native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("VERSION", env!("CARGO_PKG_VERSION"))?;
    module.add_class::<Batch>()?;
    module.add_class::<Handle>()?;
    module.add_class::<Table>()?;
    module.add_function(wrap_pyfunction!(call, module)?)?;
    module.add_function(wrap_pyfunction!(main, module)?)
}
