//! Arithmetic over metrics, such as a skill's damage times its count. It is written by name, and read by index.

use std::ops::{Add, Div, Mul, Sub};

use crate::model::{Metric, Metrics, Stats, stat};

#[derive(Debug, Clone, PartialEq)]
pub enum Quantity<M = String> {
    Metric(M),
    Fixed(f64),
    Pair(Operation, Box<[Self; 2]>),
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Operation {
    Add,
    Sub,
    Mul,
    Div,
    Min,
    Max,
}

pub fn metric(name: impl Into<String>) -> Quantity {
    Quantity::Metric(name.into())
}

impl<M> Quantity<M> {
    fn value(&self, read: &impl Fn(&M) -> f64) -> f64 {
        let (operation, [a, b]) = match self {
            Self::Metric(metric) => return read(metric),
            Self::Fixed(value) => return *value,
            Self::Pair(operation, pair) => (operation, [pair[0].value(read), pair[1].value(read)]),
        };
        let value = match operation {
            Operation::Add => a + b,
            Operation::Sub => a - b,
            Operation::Mul => a * b,
            Operation::Div if b == 0.0 => f64::MAX,
            Operation::Div => a / b,
            Operation::Min => a.min(b),
            Operation::Max => a.max(b),
        };
        value.clamp(f64::MIN, f64::MAX)
    }

    pub fn visit(&self, visitor: &mut impl FnMut(&M)) {
        match self {
            Self::Metric(metric) => visitor(metric),
            Self::Fixed(_) => {}
            Self::Pair(_, pair) => pair.iter().for_each(|part| part.visit(visitor)),
        }
    }
}

impl Quantity {
    pub fn of(&self, stats: &Stats) -> f64 {
        self.value(&|name| stat(stats, name))
    }

    pub fn indexed(&self, metrics: &mut Metrics) -> Quantity<Metric> {
        match self {
            Self::Metric(name) => Quantity::Metric(metrics.add(name)),
            Self::Fixed(value) => Quantity::Fixed(*value),
            Self::Pair(operation, pair) => {
                Quantity::Pair(*operation, Box::new(pair.each_ref().map(|part| part.indexed(metrics))))
            }
        }
    }

    pub fn min(self, other: Self) -> Self {
        Self::Pair(Operation::Min, Box::new([self, other]))
    }

    pub fn max(self, other: Self) -> Self {
        Self::Pair(Operation::Max, Box::new([self, other]))
    }

    pub fn sum(parts: impl IntoIterator<Item = Self>) -> Self {
        parts.into_iter().reduce(Add::add).unwrap_or(Self::Fixed(0.0))
    }
}

impl Quantity<Metric> {
    pub fn at(&self, values: &[f64]) -> f64 {
        self.value(&|metric| values[metric.index()])
    }

    /// The two sides of a difference or a ratio, such as what the character has and what it needs.
    pub fn sides(&self, values: &[f64]) -> Option<[f64; 2]> {
        if let Self::Pair(_, pair) = self { Some(pair.each_ref().map(|side| side.at(values))) } else { None }
    }
}

macro_rules! operators {
    ($($operator:ident $function:ident),*) => {$(
        impl $operator for Quantity {
            type Output = Self;

            fn $function(self, other: Self) -> Self {
                Self::Pair(Operation::$operator, Box::new([self, other]))
            }
        }
    )*};
}
operators!(Add add, Sub sub, Mul mul, Div div);
