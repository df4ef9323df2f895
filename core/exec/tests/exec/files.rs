#[cfg(target_arch = "wasm32")]
use wasm_bindgen_test::wasm_bindgen_test as test;

use crate::*;

#[test]
fn seeded_values_never_change() {
    let cx = Context::default();
    assert_eq!(
        seeded(&cx, Elem::F32, &[3], 0, 0).unwrap().to_string(),
        "[-0.69510305, -0.5975758, 0.77424824] : 3xf32"
    );
    assert_eq!(seeded(&cx, Elem::I32, &[6], 7, 1).unwrap().to_string(), "[2, 8, 6, 8, 2, 4] : 6xi32");
}

#[test]
fn npy_round_trips() {
    let mut draw = Draw::new(1);
    for (elem, shape) in ELEMS.into_iter().flat_map(|elem| [&[][..], &[3], &[2, 0], &[2, 3]].map(|shape| (elem, shape)))
    {
        let tensor = draw.tensor(elem, shape);
        let file = npy::write(&draw.cx, &tensor, Sign::Signed).unwrap();
        let (stored, sign) = npy::read(&draw.cx, &file).unwrap();
        let back = kernels::elementwise(&draw.cx, Prim::Convert(sign, elem), &[&stored]).unwrap();
        assert_elements(&back, shape, |i| at(&tensor, i.to_vec()));
        assert!((0..file.len()).all(|len| npy::read(&draw.cx, &file[..len]).is_err()));
    }
}

#[test]
fn npy_reads_big_endian_columns() {
    let header = b"{'descr': '>u2', 'fortran_order': True, 'shape': (2, 2), }";
    let file = [b"\x93NUMPY\x01\x00", &[header.len() as u8, 0][..], header, &[0, 1, 0, 2, 0, 3, 1, 0]].concat();
    let (tensor, sign) = npy::read(&Context::default(), &file).unwrap();
    assert_eq!((tensor.to_string().as_str(), sign), ("[1, 3, 2, 256] : 2x2xi16", Sign::Unsigned));
}
