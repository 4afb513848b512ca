//! Tests through the real dispatcher and a real PoB. Each module lists its tests with `tests!`.

#[macro_use]
mod support;

mod read;
// edits

// items

// analyse

// tree

mod online;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() {
    support::run([
        read::tests(),
        // edits

        // items

        // analyse

        // tree
        online::characters::tests(),
        online::ladder::tests(),
        online::prices::tests(),
        online::sharing::tests(),
        online::trade::tests(),
    ]);
}
