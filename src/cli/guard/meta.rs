//! `--meta`: the facts about a run that no host tells its guard.

use serde_json::Value;
use trajc::Spec;

#[derive(clap::Args)]
pub struct Meta {
    /// Set the run's `meta.KEY`. A value that is no JSON is text
    #[arg(long = "meta", value_name = "KEY=VALUE", value_parser = pair)]
    pairs: Vec<(String, String)>,
}

fn pair(text: &str) -> Result<(String, String), &'static str> {
    let pair = text.split_once('=').filter(|(key, _)| !key.is_empty());
    let (key, value) = pair.ok_or("expected a key and a value, as in tier=free")?;
    if key.contains('.') {
        return Err("a key has no dots; give an object, as in 'user={\"tier\": \"free\"}'");
    }
    Ok((key.to_owned(), value.to_owned()))
}

impl Meta {
    pub fn add_to(&self, spec: Spec) -> Spec {
        self.pairs.iter().fold(spec, |spec, (key, text)| {
            let value = serde_json::from_str(text).unwrap_or_else(|_| Value::from(&**text));
            spec.with_guard_meta(key, value)
        })
    }

    /// The flags as they were given.
    pub fn words(&self) -> impl Iterator<Item = String> {
        self.pairs.iter().map(|(key, value)| format!("--meta={key}={value}"))
    }
}
