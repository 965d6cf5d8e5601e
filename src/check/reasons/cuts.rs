//! Why a scope failed whose stretch begins or ends in a step that its body has something in.

use super::{Explainer, Stretch};
use crate::automaton::Bounds;
use crate::compile::{InStep, MatcherId, Part, PartKind, Piece, Role, Scope};
use crate::monitor::{Past, Reason};

/// The events of one stretch, each with the piece of it that is inside, unless all is.
struct Cut {
    events: Vec<(usize, Option<Piece>)>,
    anchor: usize,
    ended: bool,
}

impl Explainer<'_> {
    /// `None` if whole steps tell the story.
    pub(super) fn cut(&self, part: &Part, scope: &Scope, stretch: Stretch) -> Option<Reason> {
        let is_after = matches!(part.kind, PartKind::After(_));
        let is_limit = |&event: &usize| scope.limit.is_some_and(|limit| self.is(event, limit));
        let all = Vec::from_iter(stretch.events());
        let earlier = &all[..all.len().saturating_sub(usize::from(!stretch.ended))];
        let events = &all[earlier.iter().rposition(is_limit).unwrap_or(0)..];
        let body = Vec::from_iter(scope.body.descendants().flat_map(Part::matchers));
        let is_shared = |event: &&usize| {
            let has = |&id: &MatcherId| {
                self.deed(**event, id).is_some() || self.hidden(**event, id).is_some()
            };
            (is_limit(event) || self.is(**event, scope.anchor)) && body.iter().any(has)
        };
        let shared =
            *events.iter().rfind(is_shared).filter(|_| !part.in_step.portions.is_empty())?;

        let (side, anchor) = (if is_after { "after" } else { "before" }, self.noun(scope.anchor));
        let mut cuts = self.cuts(part, scope, events, stretch).into_iter();
        let found = cuts
            .find_map(|cut| Some((self.miscount(&scope.body, &part.in_step, &cut)?, cut.anchor)));
        Some(match found {
            Some((inner, at)) => Reason {
                sentence: format!(
                    "{side} {} in {}, {}",
                    anchor.with_article(),
                    self.label(at),
                    inner.sentence
                ),
                gist: format!("{side} {}: {}", anchor.with_article(), inner.gist),
                ..inner
            },
            None => {
                let (body, anchor) = (self.quoted(&scope.body), anchor.with_article());
                let gist = format!("{body} does not hold {side} {anchor}");
                let sentence =
                    format!("{gist}, with the commands of {} in their order", self.label(shared));
                Reason::new(sentence, gist).noting([shared], "only partly in the stretch")
            }
        })
    }

    /// The stretches that are likeliest to be at fault. `events` start at the latest limit.
    fn cuts(&self, part: &Part, scope: &Scope, events: &[usize], stretch: Stretch) -> Vec<Cut> {
        let is = |event, matcher: Option<MatcherId>| matcher.is_some_and(|it| self.is(event, it));
        let is_anchor =
            |&event: &usize| self.is(event, scope.anchor) && !is(event, part.in_step.only_inner);
        let inner = stretch.witness().filter(|&event| is(event, part.in_step.inner));
        let inner = inner.map(|anchor| Cut {
            events: vec![(anchor, Some(Piece::Inner))],
            anchor,
            ended: true,
        });
        let between = |anchor, opener: Option<usize>, closer: Option<usize>| {
            let piece = |event| match Some(event) {
                it if it == opener => Some(Piece::Tail),
                it if it == closer => Some(Piece::Head),
                _ => None,
            };
            let inside = events.iter().filter(|&&event| Some(event) >= opener);
            let ended = stretch.ended || (closer.is_some() && closer != opener);
            Cut { events: inside.map(|&event| (event, piece(event))).collect(), anchor, ended }
        };
        let outer = if matches!(part.kind, PartKind::After(_)) {
            let closer = stretch.witness().filter(|&event| is(event, scope.limit));
            let anchors =
                [events.iter().copied().rfind(is_anchor), events.iter().copied().find(is_anchor)];
            Vec::from_iter(anchors.into_iter().flatten().map(|it| between(it, Some(it), closer)))
        } else {
            let opener = events.first().copied().filter(|&event| {
                Some(event) != stretch.witness()
                    && scope.limit.is_some_and(|it| self.deed(event, it).is_some())
            });
            Vec::from_iter(
                stretch.witness().filter(is_anchor).map(|it| between(it, opener, Some(it))),
            )
        };
        inner.into_iter().chain(outer).collect()
    }

    /// For a `never` or a `called` of actions that the stretch breaks.
    fn miscount(&self, body: &Part, in_step: &InStep, cut: &Cut) -> Option<Reason> {
        let (of, bounds) = match &body.kind {
            PartKind::And(parts) => {
                return parts.iter().find_map(|part| self.miscount(part, in_step, cut));
            }
            PartKind::Count { of, bounds } if self.program.selector(*of).has_actions() => {
                (*of, *bounds)
            }
            _ => return None,
        };
        let counts = |&&(event, piece): &&(usize, Option<Piece>)| {
            let portions = in_step.portions.iter().filter(|portion| Some(portion.piece) == piece);
            let mut roles = portions.flat_map(|portion| &portion.roles);
            (piece.is_none() && self.is(event, of))
                || roles.any(|&(role, id)| role == (of, Role::Counted) && self.is(event, id))
        };
        match (bounds, cut.events.iter().find(counts)) {
            (Bounds::Range { from: 0, until: Some(1) }, Some(&(event, _))) => {
                Some(self.forbidden(event, of).noting([event], "not allowed"))
            }
            (Bounds::Range { from: 1, .. }, None) if cut.ended => {
                let noun = self.noun(of);
                let mut reason = Reason::new(format!("there is no {noun}"), format!("no {noun}"));
                let Some(&(outside, piece)) = cut.events.iter().rfind(|it| self.is(it.0, of))
                else {
                    let events = cut.events.iter().map(|&(event, _)| event);
                    return Some(self.with_near_miss(reason, of, events));
                };
                let when = match piece {
                    Some(Piece::Tail) => "too early",
                    Some(Piece::Head) => "too late",
                    _ => "too early or too late",
                };
                reason.sentence += &format!(": the one in {} comes {when}", self.label(outside));
                Some(reason.noting([outside], when))
            }
            _ => None,
        }
    }
}
