//! Values that scikit-learn, SciPy and other peers computed, from the scripts in `tests/reference`.

use serde_json::Value;
use skerry_core::Float;
use skerry_testkit::data::Table;

/// One file of reference values: a JSON object of numbers and nested arrays.
#[derive(Debug)]
pub struct Reference(Value);

impl Reference {
    /// Reads `tests/reference/<name>.json`.
    pub fn load(name: &str) -> Self {
        let path = format!("{}/reference/{name}.json", env!("CARGO_MANIFEST_DIR"));
        Self(serde_json::from_slice(&std::fs::read(&path).expect(&path)).expect(&path))
    }

    /// The numbers under `key`, flattened.
    pub fn values(&self, key: &str) -> Vec<f64> {
        fn flatten(value: &Value) -> Vec<f64> {
            value
                .as_array()
                .map_or_else(|| Vec::from_iter(value.as_f64()), |all| all.iter().flat_map(flatten).collect())
        }
        flatten(self.0.get(key).expect(key))
    }

    /// The one number under `key`.
    pub fn value(&self, key: &str) -> f64 {
        self.0[key].as_f64().expect(key)
    }

    /// The whole numbers under `key`, flattened.
    pub fn labels(&self, key: &str) -> Vec<i32> {
        self.values(key).into_iter().map(|value| value as i32).collect()
    }

    /// The matrix under `key`.
    pub fn table<F: Float>(&self, key: &str) -> Table<F> {
        let (values, rows) = (self.values(key), self.0[key].as_array().expect(key).len());
        let columns = values.len() / rows;
        Table::from_fn(rows, columns, |row, column| values[row * columns + column])
    }
}
