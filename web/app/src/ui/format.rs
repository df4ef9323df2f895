//! Numbers and messages for people.

pub fn duration(milliseconds: f64) -> String {
    match milliseconds {
        ..0.05 => "<0.1 ms".into(),
        ..10.0 => format!("{milliseconds:.1} ms"),
        ..1000.0 => format!("{milliseconds:.0} ms"),
        _ => format!("{:.1} s", milliseconds / 1000.0),
    }
}

pub fn count(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// One of the engine's messages, with a capital and a full stop.
pub fn sentence(message: &str) -> String {
    let (first, rest) = message.split_at(message.ceil_char_boundary(1));
    format!("{}{rest}{}", first.to_uppercase(), if rest.ends_with(['.', '…']) { "" } else { "." })
}

/// At most ten characters.
pub fn rounded(value: f64) -> String {
    match value.abs() {
        size if size < 1e6 && value.fract() == 0.0 => format!("{value}"),
        0.001..100.0 => format!("{value:.4}"),
        100.0..1e6 => format!("{value:.1}"),
        _ => format!("{value:.2e}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rounding_never_turns_a_small_number_into_zero() {
        let values = [-3.0, 0.123456, 1234.56, 1.5e-7, -f64::MAX, f64::NAN];
        assert_eq!(values.map(rounded), ["-3", "0.1235", "1234.6", "1.50e-7", "-1.80e308", "NaN"]);
    }
}
