//! The `Curve` of ../../curve.ts on blst, with every list joined into one string of bytes.
//! A scalar is 32 little-endian bytes. A point that has been read is blst's affine struct, as it lies in memory.
use blst::*;
use std::mem::{size_of, size_of_val};
use std::ptr::null;

const SCALAR_BYTES: usize = 32;
const SCALAR_BITS: usize = 255;
const FP_BYTES: usize = 48;
const G1_BYTES: usize = FP_BYTES;
const G2_BYTES: usize = 2 * FP_BYTES;

/// A struct of integers with no padding, for which any bytes are a valid value.
trait Plain: Copy {}
impl Plain for blst_p1_affine {}
impl Plain for blst_p2_affine {}
impl<const N: usize> Plain for [u8; N] {}

fn split<T: Plain>(bytes: &[u8]) -> Option<Vec<T>> {
    let chunks = bytes.chunks_exact(size_of::<T>());
    let is_whole = chunks.remainder().is_empty();
    is_whole.then(|| chunks.map(|chunk| unsafe { chunk.as_ptr().cast::<T>().read_unaligned() }).collect())
}

fn join<T: Plain>(values: &[T]) -> Vec<u8> {
    unsafe { std::slice::from_raw_parts(values.as_ptr().cast(), size_of_val(values)) }.to_vec()
}

/// Converts every value in `bytes`, or refuses them all.
fn map<In: Plain, Out: Plain>(bytes: &[u8], convert: impl Fn(&In) -> Option<Out>) -> Option<Vec<u8>> {
    Some(join(&split(bytes)?.iter().map(convert).collect::<Option<Vec<_>>>()?))
}

/// blst takes the same time for every scalar here, and in `in_g2`.
fn times_g1(exponent: &[u8; SCALAR_BYTES]) -> blst_p1 {
    let mut point = blst_p1::default();
    unsafe { blst_p1_mult(&mut point, blst_p1_generator(), exponent.as_ptr(), SCALAR_BITS) };
    point
}

fn affine(point: &blst_p1) -> blst_p1_affine {
    let mut result = blst_p1_affine::default();
    unsafe { blst_p1_to_affine(&mut result, point) };
    result
}

pub fn in_g1(exponents: &[u8]) -> Option<Vec<u8>> {
    map(exponents, |exponent| {
        let mut encoding = [0; G1_BYTES];
        unsafe { blst_p1_compress(encoding.as_mut_ptr(), &times_g1(exponent)) };
        Some(encoding)
    })
}

pub fn in_g2(exponents: &[u8]) -> Option<Vec<u8>> {
    map(exponents, |exponent: &[u8; SCALAR_BYTES]| unsafe {
        let (mut point, mut encoding) = (blst_p2::default(), [0; G2_BYTES]);
        blst_p2_mult(&mut point, blst_p2_generator(), exponent.as_ptr(), SCALAR_BITS);
        blst_p2_compress(encoding.as_mut_ptr(), &point);
        Some(encoding)
    })
}

pub fn in_gt(exponent: &[u8]) -> Option<Vec<u8>> {
    let point = affine(&times_g1(exponent.try_into().ok()?));
    Some(product_of_pairings([(point, unsafe { *blst_p2_affine_generator() })]))
}

/// blst refuses a second encoding of a point, an x that is off the curve, and x = 0.
fn on_curve(encoding: &[u8; G1_BYTES]) -> Option<blst_p1_affine> {
    let mut point = blst_p1_affine::default();
    let is_point = unsafe { blst_p1_uncompress(&mut point, encoding.as_ptr()) } == BLST_ERROR::BLST_SUCCESS;
    (is_point && !unsafe { blst_p1_affine_is_inf(&point) }).then_some(point)
}

pub fn read_on_curve(bytes: &[u8]) -> Option<Vec<u8>> {
    map(bytes, on_curve)
}

pub fn read_g1(bytes: &[u8]) -> Option<Vec<u8>> {
    map(bytes, |encoding| on_curve(encoding).filter(|point| unsafe { blst_p1_affine_in_g1(point) }))
}

pub fn read_g2(bytes: &[u8]) -> Option<Vec<u8>> {
    map(bytes, |encoding: &[u8; G2_BYTES]| unsafe {
        let mut point = blst_p2_affine::default();
        let is_point = blst_p2_uncompress(&mut point, encoding.as_ptr()) == BLST_ERROR::BLST_SUCCESS;
        (is_point && !blst_p2_affine_is_inf(&point) && blst_p2_affine_in_g2(&point)).then_some(point)
    })
}

/// For a few points blst makes a table of each one's first eight multiples, none of which may be the identity.
/// Only the points with x = 0 have so small an order, and `on_curve` refuses those.
pub fn weighted_sum(points: &[u8], weights: &[u8]) -> Option<Vec<u8>> {
    let points: Vec<blst_p1_affine> = split(points)?;
    if points.is_empty() || weights.len() != points.len() * SCALAR_BYTES {
        return None;
    }
    let mut sum = blst_p1::default();
    unsafe {
        let room = blst_p1s_mult_pippenger_scratch_sizeof(points.len());
        let mut scratch: Vec<limb_t> = vec![0; room.div_ceil(size_of::<limb_t>())];
        // To blst, a pointer and then null mean that the values follow each other in memory.
        let (first, weights) = ([points.as_ptr(), null()], [weights.as_ptr(), null()]);
        let scratch = scratch.as_mut_ptr();
        blst_p1s_mult_pippenger(&mut sum, first.as_ptr(), points.len(), weights.as_ptr(), SCALAR_BITS, scratch);
    }
    Some(join(&[affine(&sum)]))
}

pub fn pair(left: &[u8], right: &[u8]) -> Option<Vec<u8>> {
    let (left, right) = (split(left)?, split(right)?);
    (left.len() == right.len()).then(|| product_of_pairings(left.into_iter().zip(right)))
}

fn product_of_pairings(pairs: impl IntoIterator<Item = (blst_p1_affine, blst_p2_affine)>) -> Vec<u8> {
    // The identity pairs to 1, but blst's loop over several pairs does not allow for it.
    let finite = pairs.into_iter().filter(|(point, _)| !unsafe { blst_p1_affine_is_inf(point) });
    let (left, right): (Vec<_>, Vec<_>) = finite.unzip();
    let mut product = unsafe { *blst_fp12_one() };
    if !left.is_empty() {
        let (g1, g2) = ([left.as_ptr(), null()], [right.as_ptr(), null()]);
        unsafe { blst_miller_loop_n(&mut product, g2.as_ptr(), g1.as_ptr(), left.len()) };
    }
    write_gt(&product.final_exp())
}

/// In mcl's order, which is not that of `blst_bendian_from_fp12`.
fn write_gt(element: &blst_fp12) -> Vec<u8> {
    let coordinates = element.fp6.iter().flat_map(|six| &six.fp2).flat_map(|two| two.fp.iter().rev());
    let write = |coordinate: &blst_fp| {
        let mut bytes = [0; FP_BYTES];
        unsafe { blst_bendian_from_fp(bytes.as_mut_ptr(), coordinate) };
        bytes
    };
    coordinates.flat_map(write).collect()
}
