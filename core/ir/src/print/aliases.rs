//! Which types and attributes get a name such as `#map1`, and in what order they are defined.

use rustc_hash::FxHashMap;

use crate::attrs::Part;
use crate::prelude::*;

#[derive(Clone, Copy, PartialEq, Eq, Default)]
pub(super) enum Stage {
    /// Everything is written out.
    #[default]
    Off,
    /// What is printed is noted. The text is kept only if nothing turns out to need an alias.
    Collecting,
    Named,
}

#[derive(Clone, Copy)]
struct Seen {
    /// The longest chain from here down to an alias; 0 if there is none.
    depth: u32,
    /// Whether only ops' locations use it, so that it can be defined after the IR.
    is_late: bool,
}

pub(super) struct Alias {
    pub part: Part,
    pub name: String,
    pub is_late: bool,
}

#[derive(Default)]
pub(super) struct Aliases {
    pub stage: Stage,
    seen: FxHashMap<Part, Seen>,
    found: Vec<(Part, &'static str)>,
    /// In the order of their definitions.
    pub list: Vec<Alias>,
    positions: FxHashMap<Part, usize>,
}

fn alias_stem(cx: &Context, part: Part) -> Option<&'static str> {
    const LONGEST_PLAIN_TUPLE: usize = 16;
    match part {
        Part::Type(ty) => match ty.kind(cx) {
            TypeKind::Tuple(types) if types.len() > LONGEST_PLAIN_TUPLE => Some("tuple"),
            TypeKind::Dialect(item) => item.def.alias,
            _ => None,
        },
        Part::Attr(attr) => match attr.kind(cx) {
            AttrKind::AffineMap(_) => Some("map"),
            AttrKind::IntegerSet(_) => Some("set"),
            AttrKind::Loc(_) => Some("loc"),
            AttrKind::Distinct { value, .. } if *value != Attr::UNIT => Some("distinct"),
            AttrKind::Dialect(item) => item.def.alias,
            _ => None,
        },
    }
}

impl Aliases {
    pub fn any_found(&self) -> bool {
        !self.found.is_empty()
    }

    /// Notes a part and everything inside it, and returns its depth.
    pub fn collect(&mut self, cx: &Context, part: Part, is_late: bool) -> u32 {
        let first_time = match self.seen.get(&part) {
            Some(seen) if is_late || !seen.is_late => return seen.depth,
            seen => seen.is_none(),
        };
        let stem = alias_stem(cx, part);
        self.found.extend(stem.filter(|_| first_time).map(|stem| (part, stem)));
        let mut deepest = 0;
        part.for_each_part(cx, &mut |inner| deepest = deepest.max(self.collect(cx, inner, is_late)));
        let depth = if deepest > 0 { deepest + 1 } else { stem.is_some().into() };
        self.seen.insert(part, Seen { depth, is_late });
        depth
    }

    pub fn assign_names(&mut self) {
        self.found.order_by_key(|&(part, stem)| (self.seen[&part].depth, matches!(part, Part::Attr(_)), stem));
        let mut counts = FxHashMap::<&str, u32>::default();
        for &(part, stem) in &self.found {
            let sigil = if matches!(part, Part::Type(_)) { '!' } else { '#' };
            let count = counts.entry(stem).or_default();
            let name = if *count == 0 { format!("{sigil}{stem}") } else { format!("{sigil}{stem}{count}") };
            *count += 1;
            self.positions.insert(part, self.list.len());
            self.list.push(Alias { part, name, is_late: self.seen[&part].is_late });
        }
        self.stage = Stage::Named;
    }
}

impl Printer<'_> {
    /// Deals with a part that need not be written out: it has an alias, or the text will be thrown away.
    pub(super) fn abbreviate(&mut self, part: Part) -> bool {
        match self.aliases.stage {
            _ if self.is_full() => true,
            Stage::Off => false,
            Stage::Collecting => {
                self.aliases.collect(self.cx, part, false);
                self.aliases.any_found()
            }
            Stage::Named => {
                let alias = self.aliases.positions.get(&part).map(|&at| &self.aliases.list[at].name);
                alias.map(|name| self.out.push_str(name)).is_some()
            }
        }
    }
}
