//! `--html-size`, for each command that writes an HTML report.

#[derive(clap::Args)]
pub struct HtmlSize {
    /// The room for whole runs in an HTML report, such as 500KB or 200MB [default: 40MB]
    #[arg(long = "html-size", value_parser = bytes, value_name = "SIZE")]
    pub bytes: Option<usize>,
}

fn bytes(text: &str) -> Result<usize, String> {
    let text = text.to_ascii_uppercase();
    let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let unit: Option<u32> = match unit {
        "K" | "KB" => Some(1 << 10),
        "M" | "MB" => Some(1 << 20),
        "G" | "GB" => Some(1 << 30),
        "" if number == "0" => Some(0),
        _ => None,
    };
    let number = number.trim().parse().ok().filter(|number: &f64| *number >= 0.0);
    let bytes = number.zip(unit).map(|(number, unit)| (number * f64::from(unit)) as usize);
    bytes.ok_or_else(|| "expected a size in KB, MB or GB, such as 200MB".to_owned())
}
