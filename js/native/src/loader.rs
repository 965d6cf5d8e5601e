//! A loader that is written in JavaScript.

use std::io;

use trajc::Loader;
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    /// What `recording` in `loader.ts` makes.
    pub type JsLoader;

    #[wasm_bindgen(method, catch, js_name = locate)]
    fn ask_name(this: &JsLoader, from: &str, path: &str) -> Result<Option<String>, JsValue>;

    #[wasm_bindgen(method, catch, js_name = read)]
    fn ask_text(this: &JsLoader, name: &str) -> Result<Option<String>, JsValue>;
}

impl Loader for JsLoader {
    fn locate(&mut self, from: &str, path: &str) -> io::Result<String> {
        self.ask_name(from, path).map_err(thrown)?.map_or_else(|| ByPath.locate(from, path), Ok)
    }

    fn read(&mut self, name: &str) -> io::Result<String> {
        let missing = || io::Error::new(io::ErrorKind::NotFound, format!("there is no {name}"));
        self.ask_text(name).map_err(thrown)?.ok_or_else(missing)
    }
}

/// Gives the library's own way of naming files, for a loader that has none.
struct ByPath;

impl Loader for ByPath {
    fn read(&mut self, _name: &str) -> io::Result<String> {
        Err(io::ErrorKind::NotFound.into())
    }
}

fn thrown(message: JsValue) -> io::Error {
    io::Error::other(message.as_string().unwrap_or_default())
}
