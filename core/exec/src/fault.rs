//! Why a run stopped.

use std::fmt;
use std::ops::Deref;

/// What an instruction came from. The caller chooses the numbers; this crate only reports them.
pub type Site = u32;

pub type Result<T> = std::result::Result<T, Fault>;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum FaultKind {
    /// Operands that an operation cannot take, such as shapes that disagree.
    Invalid,
    /// Undefined behaviour.
    Undefined,
    /// A failed assertion or check of the program's own.
    Assertion,
    /// Something that has no meaning here, such as a call to an unknown library.
    Unsupported,
    /// One of the [`Limits`](crate::Limits) was reached.
    Limit,
}

/// An error of building or running. It dereferences to its [`FaultDetails`].
#[derive(Clone, Debug)]
pub struct Fault(Box<FaultDetails>);

#[derive(Clone, Debug)]
pub struct FaultDetails {
    pub kind: FaultKind,
    /// States the offending values.
    pub message: String,
    /// `None` if no instruction was running.
    pub site: Option<Site>,
    /// The sites of the calls that led there, innermost first.
    pub stack: Vec<Site>,
}

impl Fault {
    #[cold]
    pub fn new(kind: FaultKind, message: impl Into<String>) -> Self {
        Self(Box::new(FaultDetails { kind, message: message.into(), site: None, stack: Vec::new() }))
    }

    /// Sets the site, unless there is one.
    pub(crate) fn at(mut self, site: Site) -> Self {
        self.0.site.get_or_insert(site);
        self
    }

    /// Sets the site, or adds a caller if there is one.
    pub(crate) fn through(mut self, site: Site) -> Self {
        if self.site.is_some() {
            self.0.stack.push(site);
        }
        self.at(site)
    }
}

impl Deref for Fault {
    type Target = FaultDetails;

    fn deref(&self) -> &FaultDetails {
        &self.0
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Fault {}

/// Makes a [`Fault`]: `fault!("text {x}")` is [`FaultKind::Invalid`], and `fault!(Undefined, "text")` names the kind.
#[macro_export]
macro_rules! fault {
    ($kind:ident, $($message:tt)+) => { $crate::Fault::new($crate::FaultKind::$kind, format!($($message)+)) };
    ($($message:tt)+) => { $crate::fault!(Invalid, $($message)+) };
}

/// Returns a [`fault!`] unless the condition holds.
#[macro_export]
macro_rules! ensure {
    ($condition:expr, $($fault:tt)+) => {
        if !$condition {
            return Err($crate::fault!($($fault)+));
        }
    };
}
