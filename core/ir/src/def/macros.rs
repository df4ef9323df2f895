//! The macros that dialects declare things with.

/// Declares [`Schema`](crate::Schema)s, each with a view that has one accessor for each field.
///
/// ```
/// # use irpad_ir::prelude::*;
/// schema! {
///     /// Picks elements.
///     Pick<T: RANKED_TENSOR> {
///         operands { source: T, fallback[?]: T.element(), indices[]: INDEX }
///         results { result: T.element() }
///         properties { stride as "byteStride": I64Attr = "1", label[?]: StrAttr, exact: UnitAttr }
///         regions { body: Blocks::One }
///         successors { done, others[] }
///         syntax "$source `[` $indices `]` (`or` $fallback^)? $body $done $others attr-dict `:` type($source)"
///     }
/// }
/// ```
///
/// - Every section may be left out. `directives [&A, &B]` after `syntax` lists the [`Directive`](crate::Directive)s.
/// - `name[]` is variadic and `name[?]` is optional. `operands(Equal)` picks a [`Segments`](crate::def::Segments).
/// - A type is a [`Rule`](crate::Rule). Fields with one variable have one type, so the syntax need only give it once.
/// - A default is written in the property's own syntax. A new op gets it, unless the property is optional, where
///   it only stands in on reading. The custom form leaves out a property that has its default.
#[macro_export]
macro_rules! schema {
    ($(
        $(#[$doc:meta])*
        $view:ident $(<$($variable:ident: $bound:ident),+>)? {
            $(operands $(($segments:ident))? { $($operand:ident $([$($o:tt)?])?: $operand_rule:expr),* $(,)? })?
            $(results { $($result:ident $([$($r:tt)?])?: $result_rule:expr),* $(,)? })?
            $(properties {
                $($property:ident $([$p:tt])? $(as $name:literal)?: $kind:ty $(= $default:literal)?),* $(,)?
            })?
            $(regions { $($region:ident $([$($g:tt)?])?: $blocks:expr),* $(,)? })?
            $(successors { $($successor:ident $([$($s:tt)?])?),* $(,)? })?
            $(syntax $syntax:literal $(directives [$($directive:expr),* $(,)?])?)?
        }
    )+) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, Debug)]
        pub struct $view(pub $crate::Op);

        impl ::std::ops::Deref for $view {
            type Target = $crate::Op;

            fn deref(&self) -> &$crate::Op {
                &self.0
            }
        }

        impl $crate::View for $view {
            const SCHEMA: &'static $crate::Schema = {
                $($(const $variable: $crate::Rule = $crate::Rule::Variable(stringify!($variable), &$bound);)+)?
                static SCHEMA: $crate::Schema = $crate::Schema {
                    operands: &[$($($crate::__field!(def $operand [$([$($o)?])?] $operand_rule)),*)?],
                    results: &[$($($crate::__field!(def $result [$([$($r)?])?] $result_rule)),*)?],
                    properties: &[$($(
                        $crate::PropertyDef::new::<$kind>(stringify!($property))
                            $(.named($name))? $(.optional($crate::__field!(mark $p)))? $(.default($default))?
                    ),*)?],
                    regions: &[$($($crate::__field!(def $region [$([$($g)?])?] $blocks)),*)?],
                    successors: &[$($($crate::__field!(def $successor [$([$($s)?])?] ())),*)?],
                    has_segments: false,
                    has_fixed_operands: false,
                    syntax: [$(Some($syntax),)? None][0],
                    directives: &[$($($($directive),*)?)?],
                }
                .segmented([$($($crate::def::Segments::$segments,)?)? $crate::def::Segments::IfAmbiguous][0]);
                &SCHEMA
            };

            fn wrap(op: $crate::Op) -> Self {
                $view(op)
            }
        }

        #[allow(dead_code, non_camel_case_types, clippy::wrong_self_convention)]
        const _: () = {
            enum OperandAt { $($($operand),*)? }
            enum ResultAt { $($($result),*)? }
            enum PropertyAt { $($($property),*)? }
            enum RegionAt { $($($region),*)? }
            enum SuccessorAt { $($($successor),*)? }

            impl $view {
                $($($crate::__field!(get $operand [$([$($o)?])?] Value operand_field OperandAt);)*)?
                $($($crate::__field!(get $result [$([$($r)?])?] Value result_field ResultAt);)*)?
                $($($crate::__field!(property $property [$($p)?] [$($default)?] $kind, PropertyAt);)*)?
                $($($crate::__field!(get $region [$([$($g)?])?] Region region_field RegionAt);)*)?
                $($($crate::__field!(get $successor [$([$($s)?])?] Block successor_field SuccessorAt);)*)?
            }
        };
    )+};
}

#[doc(hidden)]
#[macro_export]
macro_rules! __field {
    (value [] $value:ty) => { type Value<'c> = $value; };
    (value [$c:lifetime] $value:ty) => { type Value<$c> = $value; };
    (mark ?) => { true };
    (arity []) => { $crate::def::Arity::One };
    (arity [[?]]) => { $crate::def::Arity::Optional };
    (arity [[]]) => { $crate::def::Arity::Variadic };
    (def $name:ident $arity:tt $rule:expr) => {
        $crate::def::Field { name: stringify!($name), arity: $crate::__field!(arity $arity), rule: $rule }
    };
    (get $name:ident [] $ty:ident $field:ident $at:ident) => {
        pub fn $name(self, ir: &$crate::Ir) -> $crate::$ty {
            self.0.$field(ir, $at::$name as usize)[0]
        }
    };
    (get $name:ident [[?]] $ty:ident $field:ident $at:ident) => {
        pub fn $name(self, ir: &$crate::Ir) -> Option<$crate::$ty> {
            self.0.$field(ir, $at::$name as usize).first().copied()
        }
    };
    (get $name:ident [[]] $ty:ident $field:ident $at:ident) => {
        pub fn $name(self, ir: &$crate::Ir) -> &[$crate::$ty] {
            self.0.$field(ir, $at::$name as usize)
        }
    };
    (property $name:ident [?] [] $kind:ty, $at:ident) => {
        pub fn $name(self, ir: &$crate::Ir) -> Option<<$kind as $crate::Property>::Value<'_>> {
            <$kind as $crate::Property>::get(ir, self.0.properties(ir)[$at::$name as usize]?)
        }
    };
    (property $name:ident $optional:tt $default:tt $kind:ty, $at:ident) => {
        pub fn $name(self, ir: &$crate::Ir) -> <$kind as $crate::Property>::Value<'_> {
            <$kind as $crate::Property>::verified(ir, self.0.property_or_default(ir, $at::$name as usize))
        }
    };
}

/// Declares [`OpDef`](crate::OpDef)s as statics, and `OPS` as the list of them. The doc comment is what users see.
#[macro_export]
macro_rules! ops {
    ($($(#[doc = $doc:literal])+ $name:ident = $def:expr;)+) => {
        $($(#[doc = $doc])+ pub static $name: $crate::OpDef = $def.summary(concat!($($doc),+).trim_ascii());)+
        pub static OPS: &[&$crate::OpDef] = &[$(&$name),+];
    };
}

/// A list of [`Pattern`](crate::Pattern)s, each named after its function.
#[macro_export]
macro_rules! patterns {
    ($($apply:path),* $(,)?) => { &[$($crate::Pattern { name: stringify!($apply), apply: $apply }),*] };
}

/// Declares a kind of property: what to call it, its syntax, and how to read it, which also tests it.
///
/// ```
/// # use irpad_ir::prelude::*;
/// property! {
///     /// A count.
///     CountAttr: "a positive i64", AttrSyntax::Typed(Type::I64), |cx, attr| -> i64 {
///         I64Attr::get(cx, attr).filter(|&count| count > 0)
///     }
/// }
/// ```
///
/// A value that borrows from the context is declared as `Name<'c>: ..., |cx, attr| -> &'c [i64] { ... }`.
#[macro_export]
macro_rules! property {
    ($(
        $(#[$doc:meta])*
        $name:ident $(<$c:lifetime>)?: $what:literal, $syntax:expr, |$cx:pat_param, $attr:pat_param| -> $value:ty $get:block
    )+) => {$(
        $(#[$doc])*
        pub struct $name;

        impl $crate::Property for $name {
            $crate::__field!(value [$($c)?] $value);

            const KIND: $crate::PropertyKind = $crate::PropertyKind::new::<Self>($what, $syntax);

            fn get($cx: &$crate::Context, $attr: $crate::Attr) -> Option<Self::Value<'_>> $get
        }
    )+};
}

/// Declares enums that are also kinds of property.
///
/// ```
/// # use irpad_ir::prelude::*;
/// enumeration! {
///     /// Which way to round.
///     Rounding: EnumStorage::Angled("demo.rounding") => { Up = 0 "up", Down = 1 "down" }
/// }
/// ```
///
/// Unless it is stored as an integer, its dialect lists `Rounding::ITEM` among its attributes.
#[macro_export]
macro_rules! enumeration {
    ($($(#[$doc:meta])* $name:ident: $storage:expr => { $($case:ident = $value:literal $word:literal),+ $(,)? })+) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
        #[repr(u32)]
        #[allow(clippy::enum_variant_names)]
        pub enum $name { $($case = $value),+ }

        impl $name {
            pub fn from_bits(bits: u32) -> Option<$name> {
                match bits {
                    $($value => Some($name::$case),)+
                    _ => None,
                }
            }

            pub fn bits(self) -> u32 {
                self as u32
            }
        }

        $crate::__enum_property!($name, $storage, None, [$(($word, $value)),+]);
    )+};
}

/// Declares sets of flags that are also kinds of property. Cases print in the order given, so a group of several
/// bits comes before its members.
///
/// ```
/// # use irpad_ir::prelude::*;
/// flags! {
///     /// What may be assumed.
///     Promise: EnumStorage::Angled("demo.promise"), ", " => { NONE = 0 "none", SMALL = 1 "small", EVEN = 2 "even" }
/// }
/// ```
#[macro_export]
macro_rules! flags {
    ($(
        $(#[$doc:meta])*
        $name:ident: $storage:expr, $separator:literal => { $($case:ident = $value:literal $word:literal),+ $(,)? }
    )+) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
        pub struct $name(u32);

        #[allow(dead_code)]
        impl $name {
            $(pub const $case: $name = $name($value);)+

            pub fn from_bits(bits: u32) -> Option<$name> {
                Self::DEF.holds(bits).then_some($name(bits))
            }

            pub fn bits(self) -> u32 {
                self.0
            }

            pub fn contains(self, other: $name) -> bool {
                self.0 & other.0 == other.0
            }

            pub fn union(self, other: $name) -> $name {
                $name(self.0 | other.0)
            }

            pub fn intersection(self, other: $name) -> $name {
                $name(self.0 & other.0)
            }
        }

        $crate::__enum_property!($name, $storage, Some($separator), [$(($word, $value)),+]);
    )+};
}

#[doc(hidden)]
#[macro_export]
macro_rules! __enum_property {
    ($name:ident, $storage:expr, $separator:expr, $cases:tt) => {
        #[allow(dead_code)]
        const _: () = {
            static DEF: $crate::EnumDef =
                $crate::EnumDef { cases: &$cases, separator: $separator, storage: $storage, item: &ITEM };
            static ITEM: $crate::ItemDef = $crate::ItemDef::new($storage.name(), $crate::ItemBody::Enum(&DEF));

            impl $name {
                pub const DEF: &'static $crate::EnumDef = &DEF;
                pub const ITEM: &'static $crate::ItemDef = &ITEM;

                pub fn attr(self, cx: &$crate::Context) -> $crate::Attr {
                    DEF.attr(cx, self.bits())
                }

                /// How it is written.
                pub fn word(self) -> String {
                    DEF.spell(self.bits())
                }
            }

            impl $crate::Property for $name {
                type Value<'c> = $name;

                const KIND: $crate::PropertyKind =
                    $crate::PropertyKind::new::<Self>(stringify!($name), $crate::AttrSyntax::Enum(&DEF));

                fn get(cx: &$crate::Context, attr: $crate::Attr) -> Option<$name> {
                    $name::from_bits(DEF.bits(cx, attr)?)
                }
            }
        };
    };
}
