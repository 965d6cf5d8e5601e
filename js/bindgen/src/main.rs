//! Does what `wasm-bindgen --target web` does. That command must have the very version of the
//! `wasm-bindgen` crate, and takes minutes to install. Here `Cargo.lock` holds the two together.

use std::error::Error;

use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments = Vec::from_iter(std::env::args_os().skip(1));
    let [wasm, folder] = &arguments[..] else { return Err("usage: WASM FOLDER".into()) };
    Ok(Bindgen::new()
        .input_path(wasm)
        .out_name("trajc")
        .web(true)?
        .typescript(true)
        .omit_default_module_path(true)
        .remove_name_section(true)
        .generate(folder)?)
}
