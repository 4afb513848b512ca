//! Ends a Lua state's work from another thread. Hooks do not run in compiled Lua, but nearly all of PoB allocates.

use std::sync::Arc;
use std::sync::atomic::{AtomicIsize, Ordering};

use mlua::Lua;
use parking_lot::Mutex;

/// Where `mlua` keeps a state's memory limit, while that state lives.
#[derive(Clone, Default)]
pub(super) struct Brake(Arc<Mutex<Option<&'static AtomicIsize>>>);

/// Must be dropped before the state is.
pub(super) struct Fitted(Brake);

impl Brake {
    /// `limit` is the state's memory limit. The brake does nothing unless that is found where it is expected.
    pub fn fit(&self, lua: &Lua, limit: usize) -> mlua::Result<Fitted> {
        let mut accounts = std::ptr::null_mut();
        // SAFETY: this only reads the pointer that the allocator is called with.
        unsafe { lua.exec_raw::<()>((), |state| _ = mlua::ffi::lua_getallocf(state, &mut accounts))? };
        // SAFETY: a state that took a memory limit has `mlua`'s allocator. Its pointer is to a `repr(C)` struct that
        // begins with the bytes in use and the limit, and is freed with the state, so after `Fitted` has let go.
        // The allocator reads the limit as one aligned word, and so sees the old value or the new.
        let stored = unsafe { AtomicIsize::from_ptr(accounts.cast::<isize>().add(1)) };
        *self.0.lock() = (stored.load(Ordering::Relaxed) == limit as isize).then_some(stored);
        Ok(Fitted(self.clone()))
    }

    /// Makes every further allocation fail.
    pub fn pull(&self) {
        if let Some(limit) = *self.0.lock() {
            limit.store(1, Ordering::Relaxed);
        }
    }
}

impl Drop for Fitted {
    fn drop(&mut self) {
        // Closing a state runs finalisers, which allocate.
        if let Some(limit) = self.0.0.lock().take() {
            limit.store(isize::MAX, Ordering::Relaxed);
        }
    }
}
