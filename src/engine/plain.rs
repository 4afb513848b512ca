//! A bridge function's result, copied out of Lua. It crosses threads, and becomes whatever type the caller asks
//! for: that is how an empty table can be a list in one place and a map in another.

use std::cmp::Ordering;

use mlua::Value;
use serde::de::value::{Error, MapAccessDeserializer, MapDeserializer, SeqDeserializer};
use serde::de::{Deserialize, Deserializer, IntoDeserializer, Visitor};

/// A table that holds itself ends here.
const MAX_DEPTH: usize = 24;

#[derive(Debug, PartialEq, PartialOrd)]
pub enum Plain {
    Nil,
    Flag(bool),
    Number(f64),
    Text(String),
    Bytes(Vec<u8>),
    /// In the order of the keys, so a list's entries come first.
    Table(Vec<(Plain, Plain)>),
}

/// What `native.bytes` makes of a string that is no text.
pub struct Bytes(pub Vec<u8>);

impl mlua::UserData for Bytes {}

impl<'de> Deserialize<'de> for Bytes {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Taker;
        impl Visitor<'_> for Taker {
            type Value = Bytes;

            fn expecting(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
                formatter.write_str("bytes")
            }

            fn visit_byte_buf<E>(self, bytes: Vec<u8>) -> Result<Bytes, E> {
                Ok(Bytes(bytes))
            }
        }
        deserializer.deserialize_byte_buf(Taker)
    }
}

impl Plain {
    pub fn copy(value: Value) -> mlua::Result<Self> {
        Self::copy_within(value, MAX_DEPTH)
    }

    fn copy_within(value: Value, depth: usize) -> mlua::Result<Self> {
        Ok(match value {
            Value::Nil => Plain::Nil,
            Value::Boolean(flag) => Plain::Flag(flag),
            Value::Integer(integer) => Plain::Number(integer as f64),
            Value::Number(number) => Plain::Number(number),
            Value::String(text) => Plain::Text(text.to_string_lossy()),
            Value::UserData(data) => Plain::Bytes(data.take::<Bytes>()?.0),
            Value::Table(table) if depth > 0 => {
                let mut entries = Vec::new();
                table.for_each(|key, value| {
                    entries.push((Self::copy_within(key, 0)?, Self::copy_within(value, depth - 1)?));
                    Ok(())
                })?;
                entries.sort_by(|a, b| a.0.partial_cmp(&b.0).unwrap_or(Ordering::Equal));
                Plain::Table(entries)
            }
            other => return Err(mlua::Error::runtime(format!("a {} is not plain data", other.type_name()))),
        })
    }
}

fn is_list(entries: &[(Plain, Plain)]) -> bool {
    entries.iter().zip(1..).all(|((key, _), position)| *key == Plain::Number(f64::from(position)))
}

impl<'de> Deserializer<'de> for Plain {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self {
            Plain::Nil => visitor.visit_unit(),
            Plain::Flag(flag) => visitor.visit_bool(flag),
            Plain::Number(number) if number as i64 as f64 == number => visitor.visit_i64(number as i64),
            Plain::Number(number) => visitor.visit_f64(number),
            Plain::Text(text) => visitor.visit_string(text),
            Plain::Bytes(bytes) => visitor.visit_byte_buf(bytes),
            Plain::Table(entries) if is_list(&entries) => {
                visitor.visit_seq(SeqDeserializer::new(entries.into_iter().map(|(_, value)| value)))
            }
            table @ Plain::Table(_) => table.deserialize_map(visitor),
        }
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self {
            Plain::Table(entries) => visitor.visit_map(MapDeserializer::new(entries.into_iter())),
            other => Err(serde::de::Error::custom(format!("expected a table, not {other:?}"))),
        }
    }

    fn deserialize_struct<V: Visitor<'de>>(self, _: &str, _: &[&str], visitor: V) -> Result<V::Value, Error> {
        self.deserialize_map(visitor)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        if self == Plain::Nil { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &str, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_enum<V: Visitor<'de>>(self, _: &str, _: &[&str], visitor: V) -> Result<V::Value, Error> {
        match self {
            Plain::Text(name) => visitor.visit_enum(name.into_deserializer()),
            Plain::Table(entries) => {
                visitor.visit_enum(MapAccessDeserializer::new(MapDeserializer::new(entries.into_iter())))
            }
            other => Err(serde::de::Error::custom(format!("expected a variant, not {other:?}"))),
        }
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf unit unit_struct seq tuple
        tuple_struct identifier ignored_any
    }
}

impl IntoDeserializer<'_> for Plain {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

    fn copied(source: &str) -> mlua::Result<Plain> {
        let lua = mlua::Lua::new();
        Plain::copy(lua.load(source).eval()?)
    }

    #[test]
    fn a_table_becomes_the_list_or_map_that_is_asked_for() {
        type Wanted = (Vec<u8>, BTreeMap<String, u8>, BTreeMap<u8, f64>, serde_json::Value);
        let wanted = Wanted::deserialize(copied("{ {}, {}, { 0.5, math.huge }, { b = { 2 }, a = {} } }").unwrap());
        let by_position = BTreeMap::from([(1, 0.5), (2, f64::INFINITY)]);
        assert_eq!(wanted.unwrap(), (vec![], BTreeMap::new(), by_position, serde_json::json!({ "a": [], "b": [2] })));
    }

    #[test]
    fn a_table_that_holds_itself_is_an_error() {
        assert!(copied("local t = {} t.self = t return t").unwrap_err().to_string().contains("not plain data"));
    }
}
