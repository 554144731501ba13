//! Parsers for the values of options. Each error is the end of a sentence that names the option.

use std::str::FromStr;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use glam::DVec2;

use vkpick::Background;
use vkpick::demo::Demo;
use vkpick::scene::MAX_IMAGE_SIDE;
use vkpick::{Method, Pixel, Rect, Region, Snap};

type Parsed<T> = Result<T, String>;

/// A pixel as it was given, which may be further out than a [`Pixel`] can be.
pub type At = [i64; 2];

pub fn pixel(at: At) -> Pixel {
    let [x, y] = at.map(|coordinate| coordinate.clamp(i32::MIN.into(), i32::MAX.into()) as i32);
    Pixel::new(x, y)
}

fn list<T: FromStr>(text: &str, separators: &[char]) -> Option<Vec<T>> {
    text.split(separators)
        .map(|item| item.trim().parse().ok())
        .collect()
}

fn finite_list(text: &str) -> Option<Vec<f64>> {
    list(text, &[',']).filter(|numbers: &Vec<f64>| numbers.iter().all(|number| number.is_finite()))
}

pub fn number(text: &str) -> Parsed<f64> {
    text.trim()
        .parse()
        .ok()
        .filter(|number: &f64| number.is_finite())
        .ok_or_else(|| "expected a finite number".into())
}

pub fn positive(text: &str) -> Parsed<f64> {
    number(text)
        .ok()
        .filter(|&number| number > 0.0)
        .ok_or_else(|| "expected a number above 0".into())
}

pub fn duration(text: &str) -> Parsed<std::time::Duration> {
    /// Far past any use, and far short of an overflow.
    const LONGEST: f64 = 1e9;
    positive(text).map(|seconds| std::time::Duration::from_secs_f64(seconds.min(LONGEST)))
}

pub fn fraction(text: &str) -> Parsed<f32> {
    text.parse()
        .ok()
        .filter(|number| (0.0..=1.0).contains(number))
        .ok_or_else(|| "expected a number from 0 to 1".into())
}

pub fn numbers<const N: usize>(text: &str) -> Parsed<[f64; N]> {
    let numbers = finite_list(text).and_then(|numbers| numbers.try_into().ok());
    numbers.ok_or_else(|| format!("expected {N} finite numbers with commas between them"))
}

pub fn whole_numbers<const N: usize>(text: &str) -> Parsed<[i64; N]> {
    let numbers = list(text, &[',']).and_then(|numbers| numbers.try_into().ok());
    numbers.ok_or_else(|| format!("expected {N} whole numbers with commas between them"))
}

pub fn size(text: &str) -> Parsed<[u32; 2]> {
    let size: Option<[u32; 2]> = list(text, &['x', 'X']).and_then(|sides| sides.try_into().ok());
    let size = size.filter(|size| size.iter().all(|side| (1..=MAX_IMAGE_SIDE).contains(side)));
    size.ok_or_else(|| format!("expected WIDTHxHEIGHT, each from 1 to {MAX_IMAGE_SIDE}"))
}

/// sRGB.
pub fn color(text: &str) -> Parsed<[u8; 3]> {
    let digits = text.trim().trim_start_matches('#');
    let is_hex = digits.len() == 6 && digits.bytes().all(|digit| digit.is_ascii_hexdigit());
    if let Some(number) = u32::from_str_radix(digits, 16).ok().filter(|_| is_hex) {
        let [_, color @ ..] = number.to_be_bytes();
        return Ok(color);
    }
    let color = list(text, &[',']).and_then(|bytes| bytes.try_into().ok());
    color.ok_or_else(|| "expected a colour such as ff8000 or 255,128,0".into())
}

pub fn color_text([red, green, blue]: [u8; 3]) -> String {
    format!("{red:02x}{green:02x}{blue:02x}")
}

pub fn background_text(background: Background) -> String {
    match background {
        Background::Transparent => "transparent".into(),
        Background::Environment => "environment".into(),
        Background::Color(color) => color_text(color),
        _ => "gradient".into(),
    }
}

pub fn background(text: &str) -> Parsed<Background> {
    match text {
        "gradient" => Ok(Background::Gradient),
        "transparent" => Ok(Background::Transparent),
        "environment" => Ok(Background::Environment),
        _ => color(text).map(Background::Color).map_err(|_| {
            "expected gradient, transparent, environment, or a colour such as ff8000".into()
        }),
    }
}

pub fn snap() -> impl TypedValueParser<Value = Snap> {
    PossibleValuesParser::new(["vertex", "edge"]).map(|kind| {
        if kind == "vertex" {
            Snap::Vertex
        } else {
            Snap::Edge
        }
    })
}

pub fn rect(text: &str) -> Parsed<Region> {
    let [x0, y0, x1, y1] = whole_numbers(text)?;
    Ok(Rect::new(pixel([x0, y0]), pixel([x1, y1])).into())
}

pub fn circle(text: &str) -> Parsed<Region> {
    let [x, y, radius] = numbers(text)?;
    Ok(Region::Circle {
        centre: DVec2::new(x, y),
        radius,
    })
}

pub fn lasso(text: &str) -> Parsed<Region> {
    let numbers = finite_list(text).filter(|numbers| numbers.len() >= 6 && numbers.len() % 2 == 0);
    let numbers =
        numbers.ok_or("expected X,Y of at least three points, with commas between them")?;
    Ok(Region::Lasso(
        numbers.chunks(2).map(DVec2::from_slice).collect(),
    ))
}

pub fn encoding(label: &str) -> Parsed<String> {
    match encoding_rs::Encoding::for_label_no_replacement(label.as_bytes()) {
        Some(_) => Ok(label.to_owned()),
        None => Err("expected an encoding's label, such as gbk, shift_jis or windows-1251".into()),
    }
}

pub fn method() -> impl TypedValueParser<Value = Method> {
    one_of(Method::ALL, Method::name)
}

pub fn demo() -> impl TypedValueParser<Value = Demo> {
    one_of(Demo::ALL, Demo::name)
}

fn one_of<T: Copy + Send + Sync>(
    all: &'static [T],
    name: fn(T) -> &'static str,
) -> impl TypedValueParser<Value = T> {
    let find = move |given: String| {
        all.iter()
            .copied()
            .find(|&value| name(value) == given)
            .ok_or("unknown name")
    };
    PossibleValuesParser::new(all.iter().map(|&value| name(value))).try_map(find)
}
