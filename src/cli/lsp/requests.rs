//! The answers to an editor's questions.

use gen_lsp_types::{
    self as lsp, CodeAction, CodeActionKind, CompletionItem, CompletionItemKind, Hover, Location,
    LspRequestMethod as Method, MarkupContent, MarkupKind, TextDocumentPositionParams as At,
    TextEdit, Uri, WorkspaceEdit,
};
use lsp_server::{ErrorCode, Request, Response};
use serde::Serialize;
use serde::de::DeserializeOwned;
use trajc::{Completion, Explanation, NameKind};

use super::document::Document;
use super::rename;
use super::server::Server;

/// The error is for the user to read.
pub type Answer<T> = Result<T, String>;

impl Server {
    pub fn answer(&self, request: Request) -> Response {
        match Method::from(&*request.method.clone()) {
            Method::TextDocumentCodeAction => respond(request, |it| self.fixes(it)),
            Method::TextDocumentCompletion => respond(request, |it| self.complete(it)),
            Method::TextDocumentDefinition => respond(request, |it| self.definition(it)),
            Method::TextDocumentFormatting => respond(request, |it| self.format(it)),
            Method::TextDocumentHover => respond(request, |it| self.hover(it)),
            Method::TextDocumentPrepareRename => respond(request, |at: At| {
                rename::prepare(self.document(&at.text_document.uri)?, at.position)
            }),
            Method::TextDocumentRename => respond(request, |params: lsp::RenameParams| {
                let at = params.text_document_position_params;
                let document = self.document(&at.text_document.uri)?;
                rename::rename(
                    document,
                    at.position,
                    &params.new_name,
                    &self.open,
                    &self.client.folders,
                )
            }),
            other => {
                let message = format!("trajc does not answer `{other}`");
                Response::new_err(request.id, ErrorCode::MethodNotFound as i32, message)
            }
        }
    }

    fn document(&self, uri: &Uri) -> Answer<&Document> {
        self.checked.get(uri).map(|it| &it.document).ok_or_else(|| format!("{uri} is not open"))
    }

    fn fixes(&self, params: lsp::CodeActionParams) -> Answer<Vec<CodeAction>> {
        let (uri, asked) = (params.text_document.uri, params.range);
        let problems = self.checked.get(&uri).into_iter().flat_map(|it| &it.problems);
        let mut actions = Vec::new();
        for problem in problems {
            let lsp::Range { start, end } = problem.diagnostic.range;
            if start.line > asked.end.line || end.line < asked.start.line {
                continue;
            }
            actions.extend(problem.fixes.iter().map(|fix| CodeAction {
                title: fix.title.clone(),
                kind: Some(CodeActionKind::QuickFix),
                diagnostics: Some(vec![problem.diagnostic.clone()]),
                is_preferred: Some(problem.fixes.len() == 1),
                edit: Some(WorkspaceEdit {
                    changes: Some([(uri.clone(), vec![fix.edit.clone()])].into()),
                    ..Default::default()
                }),
                ..Default::default()
            }));
        }
        Ok(actions)
    }

    fn complete(&self, at: At) -> Answer<Vec<CompletionItem>> {
        let Document { outline, source, .. } = self.document(&at.text_document.uri)?;
        let offset = source.text.offset(at.position);
        let (tools, traces) = (self.tools.as_ref(), self.traces.as_ref());
        let item = |Completion { text, kind, span, .. }| CompletionItem {
            kind: Some(match kind {
                NameKind::Tool => CompletionItemKind::Function,
                NameKind::Field => CompletionItemKind::Field,
                NameKind::Matcher | NameKind::Value => CompletionItemKind::Variable,
                NameKind::Label => CompletionItemKind::Reference,
                NameKind::File => CompletionItemKind::Module,
                _ => CompletionItemKind::Keyword,
            }),
            // The agent's own names come before the language's.
            sort_text: Some(format!(
                "{}{text}",
                u8::from(kind == NameKind::Keyword || text.starts_with('@'))
            )),
            filter_text: Some(text.trim_start_matches(['.', '"']).to_owned()),
            text_edit: Some(source.text.edit(span, &*text).into()),
            label: text,
            ..Default::default()
        };
        Ok(outline.iter().flat_map(|it| it.complete(offset, tools, traces)).map(item).collect())
    }

    fn definition(&self, at: At) -> Answer<Option<Location>> {
        let document = self.document(&at.text_document.uri)?;
        let symbol = document.symbol_at(at.position);
        Ok(symbol.and_then(|(symbol, _)| document.sources.location(&symbol.definition)))
    }

    /// A spec that does not parse is left as it is. Its diagnostics say why.
    fn format(&self, params: lsp::DocumentFormattingParams) -> Answer<Option<Vec<TextEdit>>> {
        let text = &self.document(&params.text_document.uri)?.source.text;
        Ok(trajc::format(&text.content).ok().map(|new| {
            Vec::from_iter((new != text.content).then(|| text.edit(0..text.content.len(), new)))
        }))
    }

    fn hover(&self, at: At) -> Answer<Option<Hover>> {
        let Document { outline, source, .. } = self.document(&at.text_document.uri)?;
        let found = outline.as_ref().and_then(|it| it.explain_at(source.text.offset(at.position)));
        let Some((span, explanation)) = found else { return Ok(None) };
        let text = Explanation::render_all(&[explanation], false);
        let content = match self.client.shows_markdown {
            true => MarkupContent { kind: MarkupKind::Markdown, value: fenced(&text) },
            false => MarkupContent { kind: MarkupKind::PlainText, value: text },
        };
        Ok(Some(Hover { contents: content.into(), range: Some(source.text.range(span)) }))
    }
}

fn respond<P: DeserializeOwned, R: Serialize>(
    Request { id, params, .. }: Request,
    answer: impl FnOnce(P) -> Answer<R>,
) -> Response {
    match serde_json::from_value(params).map(answer) {
        Ok(Ok(result)) => Response::new_ok(id, result),
        Ok(Err(why)) => Response::new_err(id, ErrorCode::RequestFailed as i32, why),
        Err(error) => Response::new_err(id, ErrorCode::InvalidParams as i32, error.to_string()),
    }
}

/// The fence is longer than any in the text, so nothing that a spec says becomes markup.
fn fenced(text: &str) -> String {
    let longest = text.split(|it| it != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}text\n{text}{fence}")
}
