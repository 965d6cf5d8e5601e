//! What `js/src/` calls. Data crosses as JSON text, and a failure is thrown as JSON text.

mod failure;
mod guard;
mod loader;
mod records;
mod report;
mod spec;
mod traces;

use wasm_bindgen::prelude::*;

use crate::failure::Failure;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = console, js_name = error)]
    fn print_error(text: &str);
}

/// Without this, a panic would say only "unreachable".
#[wasm_bindgen(start)]
pub fn start() {
    std::panic::set_hook(Box::new(|panic| print_error(&format!("trajc {panic}"))));
}

/// Lays out a spec.
#[wasm_bindgen]
pub fn format(name: &str, text: &str) -> Result<String, Failure> {
    trajc::format_named(name, text).map_err(|it| Failure::compile("the spec does not parse", &it))
}
