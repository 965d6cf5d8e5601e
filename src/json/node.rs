//! A view of one value on a tape.

use std::borrow::Cow;

use super::slot::{Mark, Slot};
use super::strings::unquote;
use crate::number::Number;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Also Python's `NaN`, which stands for a missing number.
    Null,
    Bool,
    Number,
    String,
    Array,
    Object,
}

/// What it hands out borrows from the text (`'a`), and so outlives the tape (`'t`).
#[derive(Clone, Copy, Debug)]
pub struct Node<'t, 'a> {
    text: &'a str,
    /// This value's slot, then those of the values inside it.
    slots: &'t [Slot],
}

impl<'t, 'a> Node<'t, 'a> {
    pub(super) fn new(text: &'a str, slots: &'t [Slot]) -> Self {
        Self { text, slots }
    }

    /// Where the value starts in the text.
    #[inline]
    pub fn offset(self) -> usize {
        self.slots[0].start as usize
    }

    #[inline]
    pub fn raw(self) -> &'a str {
        &self.text[self.offset()..self.slots[0].end as usize]
    }

    /// The same, where no text is needed, which saves finding characters' bounds.
    #[inline]
    pub fn raw_bytes(self) -> &'a [u8] {
        &self.text.as_bytes()[self.offset()..self.slots[0].end as usize]
    }

    /// Whether it is a whole document, with no line break in it.
    pub fn is_one_line(self) -> bool {
        self.slots[0].is_one_line
    }

    #[inline]
    pub fn kind(self) -> Kind {
        match self.slots[0].first {
            b'"' => Kind::String,
            b'{' => Kind::Object,
            b'[' => Kind::Array,
            b't' | b'f' => Kind::Bool,
            b'n' | b'N' => Kind::Null,
            _ => Kind::Number,
        }
    }

    #[inline]
    pub fn is(self, kind: Kind) -> bool {
        self.kind() == kind
    }

    #[inline]
    pub fn as_str(self) -> Option<Cow<'a, str>> {
        self.is(Kind::String).then(|| unquote(self.raw()))
    }

    pub fn as_bool(self) -> Option<bool> {
        self.is(Kind::Bool).then(|| self.raw() == "true")
    }

    /// A number, or a string that spells one.
    pub fn as_number(self) -> Option<Number> {
        match self.kind() {
            Kind::Number => Number::parse(self.raw()),
            Kind::String => Number::parse(unquote(self.raw()).trim()),
            _ => None,
        }
    }

    /// A string's decoded text, or any other value as compact JSON.
    #[inline]
    pub fn text(self) -> Cow<'a, str> {
        match self.kind() {
            Kind::String => unquote(self.raw()),
            Kind::Array | Kind::Object => {
                let mut compact = String::with_capacity(self.raw().len());
                self.write_compact(&mut compact);
                compact.into()
            }
            _ => self.raw().into(),
        }
    }

    /// An array's items or an object's values.
    #[inline]
    pub fn children(self) -> impl Iterator<Item = Self> + Clone {
        let mut rest = &self.slots[1..];
        std::iter::from_fn(move || {
            let (slots, after) = rest.split_at(rest.first()?.size as usize);
            rest = after;
            Some(Self { text: self.text, slots })
        })
    }

    /// An array's items; nothing for any other value.
    #[inline]
    pub fn items(self) -> impl Iterator<Item = Self> + Clone {
        self.children_if(Kind::Array)
    }

    /// An object's values, which know their [`key`](Self::key); nothing for any other value.
    #[inline]
    pub fn members(self) -> impl Iterator<Item = Self> + Clone {
        self.children_if(Kind::Object)
    }

    #[inline]
    fn children_if(self, kind: Kind) -> impl Iterator<Item = Self> + Clone {
        let slots = if self.is(kind) { self.slots } else { &self.slots[..1] };
        Self { slots, ..self }.children()
    }

    /// This member's key as it is written, which is enough to recognise a format's own keys.
    #[inline]
    pub fn raw_key(self) -> &'a [u8] {
        &self.text.as_bytes()[self.slots[0].key_start as usize..self.slots[0].key_end as usize]
    }

    /// This member's key, decoded.
    pub fn key(self) -> Cow<'a, str> {
        if self.slots[0].key_start == 0 { "".into() } else { unquote(self.raw_quoted_key()) }
    }

    pub(super) fn raw_quoted_key(self) -> &'a str {
        let slot = &self.slots[0];
        &self.text[slot.key_start as usize - 1..slot.key_end as usize + 1]
    }

    /// The member under one of a format's own keys, unless it is `null`.
    #[inline(always)]
    pub fn get(self, key: &str) -> Option<Self> {
        if self.slots[0].keys.may_have(key) { self.find(key) } else { None }
    }

    fn find(self, key: &str) -> Option<Self> {
        let member = self.children().find(|member| member.raw_key() == key.as_bytes());
        member.filter(|member| !member.is(Kind::Null))
    }

    /// The member under a user's key. Of repeated keys the last counts, as it did for the tool.
    pub fn member(self, key: &str) -> Option<Self> {
        // A key is no shorter as it is written, and starts the same unless with an escape.
        let may_be = |raw: &[u8]| {
            raw.len() >= key.len()
                && (raw.first() == key.as_bytes().first() || raw.starts_with(b"\\"))
        };
        self.members().filter(|member| may_be(member.raw_key()) && member.key() == key).last()
    }

    /// [`get`](Self::get) along a path.
    #[inline]
    pub fn at(self, path: &[&str]) -> Option<Self> {
        path.iter().try_fold(self, |node, key| node.get(key))
    }

    /// [`get`](Self::get) for the first of `keys` that is there.
    #[inline(always)]
    pub fn first_of(self, keys: &[&str]) -> Option<Self> {
        // With constant keys, this comes to one test of one word.
        let filter = self.slots[0].keys;
        let may_have = keys.iter().fold(false, |any, key| any | filter.may_have(key));
        if may_have { keys.iter().find_map(|key| self.get(key)) } else { None }
    }

    #[inline(always)]
    pub fn has(self, key: &str) -> bool {
        self.get(key).is_some()
    }

    /// Whether `key` holds `true`.
    #[inline]
    pub fn is_set(self, key: &str) -> bool {
        self.get(key).and_then(Self::as_bool) == Some(true)
    }

    /// Whether `other` is this value or lies inside it.
    pub fn contains(self, other: Node) -> bool {
        (self.offset()..self.slots[0].end as usize).contains(&other.offset())
    }

    #[inline]
    pub fn mark(self) -> Mark {
        self.slots[0].mark.get()
    }

    /// Sets [`Mark::Read`], unless there is a mark already.
    #[inline]
    pub fn mark_read(self) {
        if self.mark() == Mark::None {
            self.slots[0].mark.set(Mark::Read);
        }
    }

    #[inline]
    pub fn mark_data(self) {
        self.slots[0].mark.set(Mark::Data);
    }

    pub fn mark_copy(self) {
        self.slots[0].mark.set(Mark::Copy);
    }

    /// The string under `key`.
    #[inline]
    pub fn str(self, key: &str) -> Option<Cow<'a, str>> {
        self.get(key)?.as_str()
    }
}
