//! `trajc check SPEC TRACE...` as a program: `cargo run --example check SPEC TRACE...`

fn main() -> Result<std::process::ExitCode, trajc::Error> {
    let mut paths = std::env::args_os().skip(1);
    let spec = trajc::Spec::from_file(paths.next().unwrap_or_default())?;
    let summary = spec.check_all(paths.collect())?;
    summary.warnings.iter().for_each(|warning| eprintln!("warning: {warning}"));
    print!("{}", summary.render(false));
    Ok(u8::from(!summary.passed).into())
}
