//! Checks a spec's names and fields against the tools that the agent really has.

use std::fmt;

use serde_json::Value;

use super::lint::{Finding, FindingKind};
use crate::compile::{Atom, Expr, Field, NameSet, Probe, Program, Root, Segment, short_name};
use crate::diagnostic::{Code, Fault, FileId};
use crate::run::EventKind;
use crate::text::{closest, list};

/// An agent's tools with their argument schemas.
///
/// ```
/// let tools = trajc::ToolList::parse(r#"{"tools": [
///     {"name": "refund", "inputSchema": {"properties": {"amount": {"type": "number"}}}}
/// ]}"#)?;
/// let findings = trajc::Spec::compile("never refund(amout > 100)")?.check_tools(&tools);
/// assert_eq!(findings[0].diagnostic().hint(), Some("did you mean `amount`?"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct ToolList(Vec<(String, Value)>);

/// Why a text is not a [`ToolList`].
#[derive(Clone, Debug)]
pub struct ToolListError(String);

impl fmt::Display for ToolListError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for ToolListError {}

impl ToolList {
    /// Reads an MCP `tools/list` result, or an OpenAI or Anthropic list of tools, bare or in a request.
    ///
    /// # Errors
    ///
    /// If it is not JSON, has no tools, or has one with no name.
    pub fn parse(json: &str) -> Result<Self, ToolListError> {
        let document: Value = serde_json::from_str(json)
            .map_err(|error| ToolListError(format!("it is not valid JSON: {error}")))?;
        let lists = ["/result/tools", "/tools", ""]
            .into_iter()
            .filter_map(|path| document.pointer(path)?.as_array());
        let tools = lists.into_iter().find(|tools| !tools.is_empty());
        let tools = tools.ok_or_else(|| {
            ToolListError(
                "expected a list of tools, or an object with one under `tools`".to_owned(),
            )
        })?;
        let read = |(index, tool): (usize, &Value)| {
            let tool = tool.get("function").or(tool.get("custom")).unwrap_or(tool);
            // A tool that OpenAI hosts has only a type.
            let name = tool.get("name").or(tool.get("type")).unwrap_or(tool).as_str();
            let schema = ["inputSchema", "input_schema", "parameters"]
                .into_iter()
                .find_map(|key| tool.get(key));
            let name =
                name.ok_or_else(|| ToolListError(format!("tool {} has no name", index + 1)))?;
            Ok((name.to_owned(), schema.cloned().unwrap_or_default()))
        };
        tools.iter().enumerate().map(read).collect::<Result<_, _>>().map(Self)
    }

    /// Each tool, with the names of its arguments.
    pub(crate) fn arguments(&self) -> impl Iterator<Item = (&str, impl Iterator<Item = &str>)> {
        self.0.iter().map(|(name, schema)| {
            let properties = schema.get("properties").and_then(Value::as_object);
            (&**name, properties.into_iter().flatten().map(|(key, _)| &**key))
        })
    }

    pub(crate) fn check(&self, program: &Program) -> Vec<Finding> {
        let names = || self.0.iter().map(|(name, _)| short_name(name).unwrap_or(name));
        let mut faults = Vec::new();
        for (name, &span) in &program.mentions {
            // A server's own list does not have the prefix that a host gives its tools.
            let set = NameSet::from_iter([name.clone()]).with_short_names();
            // A shared file may be about tools that this agent lacks. Only a likely slip counts there.
            let counts = || span.file == FileId::ROOT || closest(name.text(), names()).is_some();
            if !self.0.iter().any(|(tool, _)| set.matches(tool)) && counts() {
                let fault = Fault::new(
                    Code::UnknownTool,
                    format!("`{}` matches none of the listed tools", name.text()),
                    span,
                    "unknown tool",
                );
                faults.push((
                    FindingKind::UnknownTool,
                    fault.suggest(closest(name.text(), names()), |meant| {
                        program.rename_tool(span, meant)
                    }),
                ));
            }
        }
        let sets: Vec<NameSet> = program.name_sets.iter().map(NameSet::with_short_names).collect();
        faults.extend(program.probes.iter().filter_map(|probe| {
            Some((FindingKind::UnknownField, self.unknown_field(probe, &sets)?))
        }));
        faults.sort_by_key(|(_, fault)| fault.position());
        let finding = |(kind, fault): (FindingKind, Fault)| {
            let rules = program
                .rules
                .iter()
                .filter(|rule| rule.span.contains(fault.span))
                .map(|rule| rule.name.clone())
                .collect();
            Finding { kind, rules, diagnostic: fault.error(&program.sources) }
        };
        faults.into_iter().map(finding).collect()
    }

    fn unknown_field(&self, probe: &Probe, sets: &[NameSet]) -> Option<Fault> {
        let expressions = probe.want.expressions();
        let fields: Vec<&Field> = expressions.iter().flat_map(Expr::fields).collect();
        let is_subject = |name: &str| {
            let mut known = |atom| match atom {
                Atom::Kind(kind) => Some(kind == EventKind::Step),
                Atom::Name(set) => Some(sets[set.0].matches(name)),
                Atom::Status(_) | Atom::Test(_) => None,
            };
            probe.subject.evaluate(&mut known) != Some(false)
        };
        let schemas = self.0.iter().filter(|(name, _)| is_subject(name));
        let missing: Vec<_> = schemas
            .flat_map(|(_, schema)| fields.iter().map(|field| missing_key(schema, field)))
            .collect::<Option<_>>()?;
        let &(key, _) = missing.first()?;
        let known: indexmap::IndexSet<&str> = missing
            .iter()
            .flat_map(|(_, properties)| properties.keys())
            .map(String::as_str)
            .collect();
        let message = format!(
            "no listed tool that `{}` matches has {}",
            probe.subject_text,
            list(expressions.iter().map(|expr| format!("`{expr}`")), "or")
        );
        let fault = Fault::new(Code::UnknownField, message, probe.place.span, "unknown argument");
        let fault = if known.is_empty() {
            fault
        } else {
            fault.hint(format!(
                "there are {}",
                list(known.iter().take(12).map(|key| format!("`{key}`")), "and")
            ))
        };
        Some(fault.suggest(closest(key, known.iter().copied()), |meant| {
            probe.place.rename_key(key, meant)
        }))
    }
}

/// The key of `field` that the schema surely lacks, and the properties that it has in that place.
fn missing_key<'s>(
    mut schema: &'s Value,
    field: &'s Field,
) -> Option<(&'s str, &'s serde_json::Map<String, Value>)> {
    for segment in field.path.iter().filter(|_| field.root == Root::Args) {
        let Segment::Key(key) = segment else {
            schema = schema.get("items")?;
            continue;
        };
        let is_open = ["anyOf", "oneOf", "allOf", "$ref", "patternProperties"]
            .iter()
            .any(|key| schema.get(key).is_some())
            || schema.get("additionalProperties").is_some_and(|more| *more != false);
        let properties = schema.get("properties")?.as_object()?;
        match properties.get(key) {
            Some(inner) => schema = inner,
            None => return (!is_open).then_some((key, properties)),
        }
    }
    None
}
