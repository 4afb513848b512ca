//! All that the recordings of one formula have calculated. Equal expressions share a node, so two recordings give a
//! metric the same node exactly if they work it out in the same way.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use crate::bridge::formula::Recording;
use crate::model::{Error, Result};

pub type NodeId = u32;

/// In the order of `lua/bridge/formula/tape.lua`. A comparison gives 1 or 0, and is a branch that PoB took.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd)]
#[rustfmt::skip]
pub enum Operation {
    Constant, Variable, Hits, Add, Sub, Mul, Div, Pow, Min, Max, Floor, Ceil, Trunc, Abs, Exp, Log, Lt, Le, Eq,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Node {
    pub operation: Operation,
    /// Earlier nodes; or the bits of a constant, the index of a variable, or that of a loop.
    pub operands: [u32; 2],
}

/// PoB's count of the hits to death.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Loop {
    /// Loops with the same one give the same for the same inputs.
    pub kind: usize,
    pub inputs: Vec<NodeId>,
}

#[derive(Default)]
pub struct Graph {
    pub nodes: IndexSet<Node, FxBuildHasher>,
    pub loops: IndexSet<Loop>,
    /// The recorder's name for each kind of loop.
    pub signatures: IndexSet<String>,
}

/// One recording among the graph's nodes.
pub struct Traced {
    pub roots: Vec<NodeId>,
    pub branches: Vec<NodeId>,
}

impl Operation {
    #[rustfmt::skip]
    pub const ALL: [Self; 19] = [
        Self::Constant, Self::Variable, Self::Hits, Self::Add, Self::Sub, Self::Mul, Self::Div, Self::Pow, Self::Min,
        Self::Max, Self::Floor, Self::Ceil, Self::Trunc, Self::Abs, Self::Exp, Self::Log, Self::Lt, Self::Le, Self::Eq,
    ];

    pub fn has_operands(self) -> bool {
        self >= Self::Add
    }

    pub fn is_branch(self) -> bool {
        self >= Self::Lt
    }
}

impl Node {
    pub fn constant(self) -> f64 {
        f64::from_bits(u64::from(self.operands[0]) << 32 | u64::from(self.operands[1]))
    }
}

impl Graph {
    pub fn read(&mut self, recording: &Recording) -> Result<Traced> {
        self.try_read(recording).ok_or_else(|| Error::internal("The recorder's tape is malformed."))
    }

    fn try_read(&mut self, recording: &Recording) -> Option<Traced> {
        let entries = recording.tape.0.as_chunks::<8>().0.as_chunks::<3>().0;
        let (mut ids, mut branches) = (Vec::<NodeId>::with_capacity(entries.len()), Vec::new());
        // A branch on the count of hits cannot be followed, as a fit stands in for the count.
        let mut is_fitted = Vec::with_capacity(entries.len());
        for entry in entries {
            let [code, first, second] = [0, 1, 2].map(|place| f64::from_ne_bytes(entry[place]));
            let (operation, a, b) = (*Operation::ALL.get(code as usize)?, first as usize, second as usize);
            let operands = match operation {
                Operation::Constant => [(first.to_bits() >> 32) as u32, first.to_bits() as u32],
                Operation::Variable => [a as u32, 0],
                Operation::Hits => {
                    let recorded = recording.loops.get(a)?;
                    let kind = self.signatures.insert_full(recorded.signature.clone()).0;
                    let inputs = recorded.inputs.iter().map(|&entry| ids.get(entry).copied()).collect::<Option<_>>()?;
                    [self.loops.insert_full(Loop { kind, inputs }).0 as u32, 0]
                }
                _ => [*ids.get(a)?, *ids.get(b)?],
            };
            let id = self.nodes.insert_full(Node { operation, operands }).0 as NodeId;
            let fitted = operation == Operation::Hits || operation.has_operands() && (is_fitted[a] || is_fitted[b]);
            if operation.is_branch() && !fitted {
                branches.push(id);
            }
            ids.push(id);
            is_fitted.push(fitted);
        }
        branches.sort_unstable();
        branches.dedup();
        let roots = recording.roots.iter().map(|&entry| ids.get(entry).copied()).collect::<Option<_>>()?;
        Some(Traced { roots, branches })
    }
}
