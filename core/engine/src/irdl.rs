//! Dialects that the user defines in IRDL.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use irpad_ir::prelude::*;

use crate::{Options, Outcome, Program};

thread_local! {
    /// Definitions are never freed, so each text is loaded only once.
    static LOADED: RefCell<BTreeMap<String, Vec<&'static Dialect>>> = RefCell::default();
}

impl Options {
    /// Takes the text that `--irdl-file` stands for. Diagnostics point into it.
    pub fn define_dialects(&mut self, irdl: &Rc<Source>) -> Outcome<()> {
        if irdl.text.trim().is_empty() {
            let missing = |path| Err(vec![error!("--irdl-file names '{path}', but there is no IRDL text")]);
            return self.irdl_file.as_ref().map_or(Ok(()), missing);
        }
        if let Some(dialects) = LOADED.with_borrow(|loaded| loaded.get(&irdl.text).cloned()) {
            self.dialects = dialects;
            return Ok(());
        }
        let Program { ir, root } = Program::read(irdl, irdl.span(), &Options::default())?;
        self.dialects = irpad_irdl::load(&ir, root).map_err(|error| vec![error])?;
        LOADED.with_borrow_mut(|loaded| loaded.insert(irdl.text.clone(), self.dialects.clone()));
        Ok(())
    }
}
