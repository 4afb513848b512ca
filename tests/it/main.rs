//! Tests through the real dispatcher and a real PoB. Each module lists its tests with `tests!`.

#[macro_use]
mod support;

mod core;
mod edit;

mod gear;
mod items;

mod advise;
mod alternatives;
mod analyse;
mod playstyle;
mod rankings;
mod solve;
mod survival;

mod formula;
mod tree;

mod guide;

mod online;

mod http;
mod saving;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() {
    support::run([
        edit::tests(),
        items::tests(),
        gear::stash::tests(),
        gear::shopping::tests(),
        gear::grades::tests(),
        analyse::tests(),
        survival::tests(),
        alternatives::tests(),
        playstyle::tests(),
        rankings::tests(),
        solve::maps::tests(),
        solve::options::tests(),
        solve::timeless::tests(),
        solve::whole::tests(),
        advise::links::tests(),
        advise::page::tests(),
        advise::promise::tests(),
        advise::questions::tests(),
        advise::score::tests(),
        tree::tests(),
        formula::tests(),
        http::tests(),
        saving::tests(),
        guide::tests(),
        core::commands::tests(),
        core::faults::tests(),
        core::features::tests(),
        core::self_check::tests(),
        #[cfg(unix)]
        core::first_use::tests(),
        core::generations::tests(),
        core::input::tests(),
        core::limits::tests(),
        core::memory::tests(),
        core::order::tests(),
        core::strangers::tests(),
        core::players::tests(),
        core::read::tests(),
        core::stdio::tests(),
        online::characters::tests(),
        online::generations::tests(),
        online::ladder::tests(),
        online::quests::tests(),
        online::prices::tests(),
        online::sharing::tests(),
        online::trade::tests(),
    ]);
}
