//! What a run may spend, and what it leaves behind besides its results.

use std::cell::{Cell, RefCell};
use std::ops::Deref;
use std::rc::Rc;

use irpad_numeric::{Buffer, BufferMut};
use rustc_hash::FxHashMap;

use crate::code::Frame;
use crate::{Result, Value, ensure, fault};

/// The budget of a [`Context`]. Reaching any part of it is a fault.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Limits {
    /// A step is one scalar instruction, or tensor work that takes about as long.
    pub steps: u64,
    /// Bytes of tensors and memory that are alive at once.
    pub memory: u64,
    pub call_depth: u32,
    /// Bytes of printed text.
    pub output: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self { steps: 1_000_000_000, memory: 1 << 30, call_depth: 100_000, output: 16 << 20 }
    }
}

/// Elements that a vectorised kernel handles in one step.
pub(crate) const ELEMENTS_PER_STEP: u64 = 16;

type Observer = Box<dyn FnMut(u32, &Value)>;

/// The state of a run: its budget, its recycled buffers, its globals and its printed text.
pub struct Context {
    limits: Limits,
    steps_left: Cell<u64>,
    heap: Rc<Heap>,
    output: RefCell<String>,
    globals: RefCell<FxHashMap<u32, Value>>,
    observer: RefCell<Option<Observer>>,
    /// Frames and tiles between uses, so that small work does not allocate.
    pub(crate) spare_frames: RefCell<Vec<Frame>>,
    pub(crate) spare_tiles: Cell<Vec<BufferMut>>,
    /// How many machines are running inside one another.
    pub(crate) nesting: Cell<u32>,
}

impl Default for Context {
    fn default() -> Self {
        Self::new(Limits::default())
    }
}

impl Context {
    pub fn new(limits: Limits) -> Self {
        Self {
            limits,
            steps_left: Cell::new(limits.steps),
            heap: Rc::default(),
            output: RefCell::default(),
            globals: RefCell::default(),
            observer: RefCell::default(),
            spare_frames: RefCell::default(),
            spare_tiles: Cell::default(),
            nesting: Cell::new(0),
        }
    }

    /// Prepares for another run: restores the steps, and forgets the globals and the output. Buffers stay recycled.
    pub fn reset(&self) {
        self.steps_left.set(self.limits.steps);
        self.globals.take();
        self.output.take();
    }

    pub fn limits(&self) -> &Limits {
        &self.limits
    }

    pub fn steps_taken(&self) -> u64 {
        self.limits.steps - self.steps_left.get()
    }

    /// Pays for work before doing it.
    #[inline]
    pub fn charge(&self, steps: u64) -> Result<()> {
        match self.steps_left.get().checked_sub(steps) {
            Some(left) => self.steps_left.set(left),
            None => return Err(self.out_of_steps()),
        }
        Ok(())
    }

    /// Pays `steps` for each of `count` items.
    pub fn charge_each(&self, count: usize, steps: u64) -> Result<()> {
        self.charge(steps.saturating_mul(count as u64))
    }

    #[cold]
    fn out_of_steps(&self) -> crate::Fault {
        fault!(Limit, "the run needs more than its limit of {} steps", self.limits.steps)
    }

    /// Checks that there is room for `count` items of `size` bytes. Call it before making a large temporary.
    #[inline(never)]
    pub fn reserve(&self, count: usize, size: usize) -> Result<usize> {
        let (bytes, used, limit) = (count as u128 * size as u128, self.heap.used.get(), self.limits.memory);
        ensure!(
            bytes + u128::from(used) <= u128::from(limit) && bytes <= isize::MAX as u128,
            Limit,
            "this needs {bytes} bytes, with {used} in use and a memory limit of {limit}"
        );
        Ok(bytes as usize)
    }

    /// Storage with arbitrary contents. Pays for writing it once.
    pub(crate) fn allocate(&self, count: usize, size: usize) -> Result<Storage> {
        let bytes = self.reserve(count, size)?;
        self.charge(16 + bytes as u64 / (4 * ELEMENTS_PER_STEP))?;
        let buffer = self.heap.take(bytes).ok_or_else(|| fault!(Limit, "there is no memory left for {bytes} bytes"))?;
        Ok(Storage { buffer, heap: Some(self.heap.clone()) })
    }

    pub fn print(&self, text: &str) -> Result<()> {
        let mut output = self.output.borrow_mut();
        let limit = self.limits.output;
        ensure!(text.len() <= limit - output.len(), Limit, "the run prints more than its limit of {limit} bytes");
        output.push_str(text);
        Ok(())
    }

    /// What was printed so far, even if the run faulted.
    pub fn take_output(&self) -> String {
        self.output.take()
    }

    /// The value kept under `key`, which `make` gives on first use. A global variable is a memory kept here.
    pub fn global(&self, key: u32, make: impl FnOnce() -> Result<Value>) -> Result<Value> {
        if let Some(value) = self.globals.borrow().get(&key) {
            return Ok(value.clone());
        }
        let value = make()?;
        self.globals.borrow_mut().insert(key, value.clone());
        Ok(value)
    }

    /// Sets who is told each time that a [`Builder::observe`](crate::Builder::observe) runs. A tensor that the observer
    /// keeps is copied when the program next updates it.
    pub fn set_observer(&mut self, observer: impl FnMut(u32, &Value) + 'static) {
        *self.observer.get_mut() = Some(Box::new(observer));
    }

    pub(crate) fn observe(&self, tag: u32, value: &Value) {
        if let Some(observer) = &mut *self.observer.borrow_mut() {
            observer(tag, value);
        }
    }
}

/// Counts live bytes, and keeps the buffers that died last for reuse.
#[derive(Default)]
struct Heap {
    used: Cell<u64>,
    spare: RefCell<Vec<Buffer>>,
    spare_bytes: Cell<usize>,
}

impl Heap {
    const MAX_SPARE: usize = 32;
    const MAX_SPARE_BYTES: usize = 128 << 20;

    fn take(&self, bytes: usize) -> Option<Buffer> {
        let mut spare = self.spare.borrow_mut();
        let buffer = match spare.iter().rposition(|buffer| buffer.len() == bytes) {
            Some(found) => {
                self.spare_bytes.update(|total| total - bytes);
                spare.remove(found)
            }
            None => BufferMut::try_zeroed(bytes)?.freeze(),
        };
        self.used.update(|used| used + bytes as u64);
        Some(buffer)
    }

    fn give_back(&self, buffer: &Buffer) {
        self.used.update(|used| used - buffer.len() as u64);
        let mut spare = self.spare.borrow_mut();
        spare.push(buffer.clone());
        let mut total = self.spare_bytes.get() + buffer.len();
        while spare.len() > Self::MAX_SPARE || total > Self::MAX_SPARE_BYTES {
            total -= spare.remove(0).len();
        }
        self.spare_bytes.set(total);
    }
}

/// A buffer that, if it came from a [`Context`], returns there when its last owner drops it.
#[derive(Clone)]
pub(crate) struct Storage {
    buffer: Buffer,
    heap: Option<Rc<Heap>>,
}

impl Storage {
    /// Wraps a buffer that does not count against any budget.
    pub fn borrowed(buffer: Buffer) -> Self {
        Self { buffer, heap: None }
    }

    pub fn is_shared(&self) -> bool {
        self.buffer.is_shared()
    }

    /// The bytes for writing, unless they are shared.
    #[inline]
    pub fn get_mut(&mut self) -> Option<&mut [u8]> {
        self.buffer.get_mut()
    }

    /// The bytes for writing, copied first if they are shared.
    #[inline]
    pub fn make_mut(&mut self, cx: &Context) -> Result<&mut [u8]> {
        if self.buffer.is_shared() {
            self.unshare(cx)?;
        }
        Ok(self.buffer.get_mut().unwrap_or_default())
    }

    #[cold]
    fn unshare(&mut self, cx: &Context) -> Result<()> {
        let mut copy = cx.allocate(self.len(), 1)?;
        copy.make_mut(cx)?.copy_from_slice(self);
        *self = copy;
        Ok(())
    }
}

impl Deref for Storage {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        &self.buffer
    }
}

impl Drop for Storage {
    fn drop(&mut self) {
        if let Some(heap) = self.heap.as_ref().filter(|_| !self.buffer.is_shared()) {
            heap.give_back(&self.buffer);
        }
    }
}
