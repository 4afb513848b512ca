//! Tests through the real dispatcher and a real PoB. Each module lists its tests with `tests!`.

#[macro_use]
mod support;

mod edit;
mod read;

mod items;

mod analyse;
mod rankings;

mod tree;

mod online;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() {
    support::run([
        read::tests(),
        edit::tests(),
        items::tests(),
        analyse::tests(),
        rankings::tests(),
        tree::tests(),
        online::characters::tests(),
        online::ladder::tests(),
        online::prices::tests(),
        online::sharing::tests(),
        online::trade::tests(),
    ]);
}
