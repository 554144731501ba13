//! Numbers as they are shown.

/// Five digits of something as large as `scale`, with no zeros at the end.
pub fn rounded(value: f64, scale: f64) -> String {
    let magnitude = if scale.is_normal() {
        scale.abs().log10().floor()
    } else {
        0.0
    };
    let text = format!("{value:.*}", (4.0 - magnitude).clamp(0.0, 15.0) as usize);
    let text = if text.contains('.') {
        text.trim_end_matches('0').trim_end_matches('.')
    } else {
        &text
    };
    if text == "-0" { "0" } else { text }.into()
}

/// A power of ten that is a small step in a scene: from a 300th to a 30th of its diagonal.
pub fn round_length(scene: vkpick::scene::Bounds) -> f64 {
    let diagonal = scene.size().length();
    if diagonal.is_normal() {
        10f64.powf((diagonal / 30.0).log10().floor())
    } else {
        1.0
    }
}

pub fn thousands(number: u64) -> String {
    if number < 1000 {
        number.to_string()
    } else {
        format!("{},{:03}", thousands(number / 1000), number % 1000)
    }
}

pub fn counted(count: u64, noun: &str) -> String {
    format!(
        "{} {noun}{}",
        thousands(count),
        if count == 1 { "" } else { "s" }
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_rounded_for_the_size_of_the_thing() {
        assert_eq!(rounded(4_500_000.123_456, 12.0), "4500000.123");
        assert_eq!(rounded(0.000_123_456, 0.001), "0.0001235");
        assert_eq!(rounded(-1e-9, 1.0), "0");
        assert_eq!(rounded(200_000.0, 1e6), "200000");
        assert_eq!(thousands(1_002_030), "1,002,030");
    }
}
