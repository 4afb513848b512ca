//! The part of the graph that some nodes need, as a list of steps to replay.

use super::Change;
use super::fit::Fits;
use super::graph::{Graph, Loop, NodeId, Operation};

/// So many points are replayed at once.
pub const LANES: usize = 16;
const UNUSED: u32 = u32::MAX;

pub type Lanes = [f64; LANES];

/// Each value has a place: first the constants and variables, then one for each step.
pub struct Program {
    /// What the places before the steps hold while every variable is 0.
    inputs: Vec<f64>,
    /// The place of each variable that is read.
    variables: Vec<u32>,
    steps: Vec<Step>,
    /// Their inputs are places.
    pub loops: Vec<Loop>,
    /// The places of the nodes that were asked for.
    pub outputs: Vec<u32>,
}

#[derive(Clone, Copy)]
struct Step {
    operation: Operation,
    operands: [u32; 2],
}

/// Replays points near one whose values are known. It works out only what differs from those.
pub struct Replayer<'a> {
    program: &'a Program,
    fits: &'a Fits,
    centre: &'a [f64],
    /// For each place, its row in `rows` if it differs from the centre.
    row_of: Vec<u32>,
    rows: Vec<Lanes>,
}

/// Runs `$with` on the function of an operation, so that each gets a loop of its own.
macro_rules! dispatch {
    ($operation:expr, $with:ident) => {
        match $operation {
            Operation::Add => $with!(|a, b| a + b),
            Operation::Sub => $with!(|a, b| a - b),
            Operation::Mul => $with!(|a, b| a * b),
            Operation::Div => $with!(|a, b| a / b),
            Operation::Pow => $with!(|a, b| a.powf(b)),
            // As LuaJIT has them, also for what is not a number.
            Operation::Min => $with!(|a, b| if a < b { a } else { b }),
            Operation::Max => $with!(|a, b| if a > b { a } else { b }),
            Operation::Floor => $with!(|a, _b| a.floor()),
            Operation::Ceil => $with!(|a, _b| a.ceil()),
            Operation::Trunc => $with!(|a, _b| a.trunc()),
            Operation::Abs => $with!(|a, _b| a.abs()),
            Operation::Exp => $with!(|a, _b| a.exp()),
            Operation::Log => $with!(|a, _b| a.ln()),
            Operation::Lt => $with!(|a, b| if a < b { 1.0 } else { 0.0 }),
            Operation::Le => $with!(|a, b| if a <= b { 1.0 } else { 0.0 }),
            Operation::Eq => $with!(|a, b| if a == b { 1.0 } else { 0.0 }),
            Operation::Constant | Operation::Variable | Operation::Hits => unreachable!("these have no operands"),
        }
    };
}

impl Program {
    pub fn new(graph: &Graph, wanted: &[NodeId]) -> Self {
        let mut is_live = vec![false; wanted.iter().max().map_or(0, |&last| last as usize + 1)];
        wanted.iter().for_each(|&id| is_live[id as usize] = true);
        let mut live = Vec::new();
        for id in (0..is_live.len()).rev() {
            if is_live[id] {
                let node = graph.nodes[id];
                let operands = match node.operation {
                    Operation::Hits => &graph.loops[node.operands[0] as usize].inputs[..],
                    operation if operation.has_operands() => &node.operands,
                    _ => &[],
                };
                operands.iter().for_each(|&operand| is_live[operand as usize] = true);
                live.push((id, node));
            }
        }
        let (inputs, steps): (Vec<_>, Vec<_>) =
            live.into_iter().rev().partition(|one| one.1.operation < Operation::Hits);
        let mut places = vec![UNUSED; is_live.len()];
        inputs.iter().chain(&steps).zip(0..).for_each(|(&(id, _), place)| places[id] = place);
        let place_of = |&id: &NodeId| places[id as usize];

        let (mut variables, mut loops) = (Vec::new(), Vec::new());
        for &(id, node) in inputs.iter().filter(|one| one.1.operation == Operation::Variable) {
            let index = node.operands[0] as usize;
            variables.resize(variables.len().max(index + 1), UNUSED);
            variables[index] = places[id];
        }
        let steps = steps.iter().map(|(_, node)| {
            if node.operation != Operation::Hits {
                return Step { operation: node.operation, operands: node.operands.each_ref().map(place_of) };
            }
            let Loop { kind, inputs } = &graph.loops[node.operands[0] as usize];
            loops.push(Loop { kind: *kind, inputs: inputs.iter().map(place_of).collect() });
            Step { operation: Operation::Hits, operands: [loops.len() as u32 - 1, 0] }
        });
        let steps = steps.collect();
        let value = |(_, node): &(_, super::graph::Node)| match node.operation {
            Operation::Constant => node.constant(),
            _ => 0.0,
        };
        let (inputs, outputs) = (inputs.iter().map(value).collect(), wanted.iter().map(place_of).collect());
        Self { inputs, variables, steps, loops, outputs }
    }

    pub fn size(&self) -> usize {
        self.steps.len()
    }

    pub fn reads(&self, change: &Change) -> bool {
        change.0.iter().any(|&(index, _)| self.place_of(index).is_some())
    }

    fn place_of(&self, variable: u32) -> Option<usize> {
        self.variables.get(variable as usize).filter(|&&place| place != UNUSED).map(|&place| place as usize)
    }

    /// The value in every place. The variables that the point lacks are 0.
    pub fn values(&self, point: &[f64], fits: &Fits) -> Vec<f64> {
        let mut values = Vec::with_capacity(self.inputs.len() + self.steps.len());
        values.extend_from_slice(&self.inputs);
        for (&place, &value) in self.variables.iter().zip(point).filter(|(place, _)| **place != UNUSED) {
            values[place as usize] = value;
        }
        for &Step { operation, operands: [first, second] } in &self.steps {
            macro_rules! once {
                (|$a:ident, $b:ident| $result:expr) => {{
                    let ($a, $b): (f64, f64) = (values[first as usize], values[second as usize]);
                    $result
                }};
            }
            let value = match operation {
                Operation::Hits => fits.hits(&self.loops[first as usize], |place| values[place as usize]),
                _ => dispatch!(operation, once),
            };
            values.push(value);
        }
        values
    }

    pub fn read(&self, values: &[f64]) -> impl Iterator<Item = f64> {
        self.outputs.iter().map(|&place| values[place as usize])
    }
}

impl<'a> Replayer<'a> {
    /// `centre` comes from `Program::values`.
    pub fn new(program: &'a Program, fits: &'a Fits, centre: &'a [f64]) -> Self {
        Self { program, fits, centre, row_of: vec![UNUSED; centre.len()], rows: Vec::new() }
    }

    /// A value of the last replay in each lane, unless it is the centre's in all.
    pub fn changed(&self, place: u32) -> Option<&Lanes> {
        self.rows.get(self.row_of[place as usize] as usize)
    }

    pub fn value(&self, place: u32, lane: usize) -> f64 {
        self.changed(place).map_or(self.centre[place as usize], |row| row[lane])
    }

    /// Each of these steps from the centre takes a lane.
    pub fn replay<'c>(&mut self, changes: impl Iterator<Item = &'c Change>) {
        let Self { program, centre, .. } = *self;
        self.row_of.fill(UNUSED);
        self.rows.clear();
        for (lane, change) in changes.enumerate() {
            for (place, value) in change.0.iter().filter_map(|&(index, value)| Some((program.place_of(index)?, value)))
            {
                if self.row_of[place] == UNUSED {
                    self.row_of[place] = self.rows.len() as u32;
                    self.rows.push([centre[place]; LANES]);
                }
                self.rows[self.row_of[place] as usize][lane] += value;
            }
        }
        for (place, &Step { operation, operands: [first, second] }) in (program.inputs.len()..).zip(&program.steps) {
            if operation == Operation::Hits {
                let count = |lane| self.fits.hits(&program.loops[first as usize], |place| self.value(place, lane));
                let row = std::array::from_fn(count);
                self.keep(place, row);
            } else if self.row_of[first as usize] != UNUSED || self.row_of[second as usize] != UNUSED {
                let row_at = |place| self.changed(place).copied().unwrap_or([centre[place as usize]; LANES]);
                let (mut row, other) = (row_at(first), row_at(second));
                // Indexes, as iterators are slow in the debug builds that the tests run on.
                macro_rules! in_each_lane {
                    (|$a:ident, $b:ident| $result:expr) => {{
                        let mut lane = 0;
                        while lane < LANES {
                            let ($a, $b): (f64, f64) = (row[lane], other[lane]);
                            row[lane] = $result;
                            lane += 1;
                        }
                    }};
                }
                dispatch!(operation, in_each_lane);
                self.keep(place, row);
            }
        }
    }

    fn keep(&mut self, place: usize, row: Lanes) {
        let (mut lane, mut differs, centre) = (0, false, self.centre[place]);
        while lane < LANES {
            differs |= row[lane] != centre;
            lane += 1;
        }
        if differs {
            self.row_of[place] = self.rows.len() as u32;
            self.rows.push(row);
        }
    }
}
