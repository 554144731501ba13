//! For serde's `with`: options that JSON holds as the text that the command line takes.

use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use vkpick::demo::Demo;
use vkpick::{Background, ColorBy};

use super::values;

pub trait Text: Sized {
    fn parse(text: &str) -> Result<Self, String>;
    fn text(&self) -> String;
}

impl Text for [u8; 3] {
    fn parse(text: &str) -> Result<Self, String> {
        values::color(text)
    }

    fn text(&self) -> String {
        values::color_text(*self)
    }
}

impl Text for Background {
    fn parse(text: &str) -> Result<Self, String> {
        values::background(text)
    }

    fn text(&self) -> String {
        values::background_text(*self)
    }
}

impl Text for ColorBy {
    fn parse(text: &str) -> Result<Self, String> {
        Ok(text.into())
    }

    fn text(&self) -> String {
        self.to_string()
    }
}

impl Text for Demo {
    fn parse(text: &str) -> Result<Self, String> {
        let demo = Self::ALL.iter().find(|demo| demo.name() == text);
        demo.copied()
            .ok_or_else(|| format!("there is no demo \"{text}\""))
    }

    fn text(&self) -> String {
        self.name().into()
    }
}

pub fn serialize<S: Serializer>(
    value: &Option<impl Text>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    value.as_ref().map(Text::text).serialize(serializer)
}

/// Three bytes may stand for a colour's text.
pub fn deserialize<'de, D: Deserializer<'de>, T: Text>(from: D) -> Result<Option<T>, D::Error> {
    #[derive(Deserialize)]
    #[serde(
        untagged,
        expecting = "a name must be text, and a colour must be text, or three numbers from 0 to 255"
    )]
    enum Given {
        Text(String),
        Bytes([u8; 3]),
    }
    let text = Option::deserialize(from)?.map(|given| match given {
        Given::Text(text) => text,
        Given::Bytes([red, green, blue]) => format!("{red},{green},{blue}"),
    });
    text.map(|text| T::parse(&text).map_err(D::Error::custom))
        .transpose()
}
