//! Version 1 links, which must open for ever. Add to them, but never change one.

use irpad_protocol::link::decode;
use irpad_protocol::{Fill, Flow, Input, Pad};

#[test]
fn an_empty_pad() {
    assert_eq!(decode("v1.eJyrrgUAAXUAZ1Q"), Ok(Pad::default()));
}

#[test]
fn non_ascii_text_and_a_field_from_the_future() {
    let pad = decode("v1.eJyrVirOLy1KTlWyUtLXVzi88sPciUtj8nLzU0pzUhWqa5V0lNJyEtOLgdK6usnFqUBZ1TmJJapGSlWEtAJlaFOQ");
    assert_eq!(pad, Ok(Pad { source: "// é𝑥\nmodule {}".into(), flags: "--cse".into(), ..Pad::default() }));
}

#[test]
fn every_field() {
    let pad = decode(
        "v1.eJxVj8GKwzAQQZ29FZ01Z2SFrL4V0IOxhm3psYTbAe6GZ2zvVVi6Z0GZ2S6NlIO6puxQssKgxcaFKoHXUsS6KMlCG5e6UO1FV\
         8i5phBwPJrXzzLgee160RmnaEmPhyJyoL7NgJvhrZ0I72Y69zNh8GPFK04HTTLPxZ11uZ0PfkSIruiOahhn9HOWVZ0abhNprxaZ1\
         59Z0tmmKZ1zFYIkhwLayicFdspToPzapd8eiZ1pcXtz74v1fO08RtZ2iHZ1Z1Rv3N9GtYus",
    );
    let fills = [Fill::Zeros, Fill::Ones, Fill::Iota, Fill::Literal("[1]".into()), Fill::Npy(vec![147, 78].into())];
    let mut inputs = vec![Input { fill: Fill::Seed(7), extents: vec![2, 3] }];
    inputs.extend(fills.map(|fill| Input { fill, extents: vec![] }));
    let expected = Pad {
        source: "s".into(),
        after: "a".into(),
        irdl: "i".into(),
        flags: "f".into(),
        section: 1,
        entry: Some("e".into()),
        inputs: inputs.into(),
        stop: Some(2),
        diff: true,
        generic: true,
        locations: true,
        graph: Some(Flow::Control),
        heat: false,
        check: true,
    };
    assert_eq!(pad, Ok(expected));
}
