//! The text of quantized types.

use irpad_ir::prelude::*;

use crate::types::check_scale;
use crate::{Quantized, Scheme, Storage, Uniform};

/// `i8`, `u4` or `i8<-127:127>`.
fn parse_storage(p: &mut Parser) -> Result<Storage> {
    let (span, word) = (p.span(), p.spelling());
    let prefixes = [("ui", false), ("u", false), ("si", true), ("i", true)];
    let read = |(prefix, is_signed)| Some(Storage::full(word.strip_prefix::<&str>(prefix)?.parse().ok()?, is_signed));
    let mut storage = prefixes.into_iter().find_map(read).ok_or_else(|| p.expected("storage such as 'i8' or 'u8'"))?;
    if !(1..=Storage::WIDEST).contains(&storage.width) {
        return Err(error!("quantized storage has 1 to {} bits, not {}", Storage::WIDEST, storage.width).at(span));
    }
    p.advance();
    if p.at("<") {
        (storage.min, storage.max) = p.enclosed("<>", |p| pair(p, Parser::int))?;
    }
    Ok(storage)
}

/// `a:b`.
fn pair<'a, T>(p: &mut Parser<'a>, item: impl Fn(&mut Parser<'a>) -> Result<T>) -> Result<(T, T)> {
    let first = item(p)?;
    p.expect(":")?;
    Ok((first, item(p)?))
}

fn real(p: &mut Parser) -> Result<f64> {
    Ok(p.float(FloatFormat::F64)?.to_f64())
}

fn parse_expressed(p: &mut Parser) -> Result<(Type, FloatFormat)> {
    let (span, ty) = (p.span(), p.ty()?);
    let wrong = || error!("the expressed type must be a float, not {}", ty.show(p)).at(span);
    Ok((ty, ty.as_float(p).ok_or_else(wrong)?))
}

pub fn parse_any(p: &mut Parser) -> Result<Params> {
    p.enclosed("<>", |p| {
        let storage = Some(parse_storage(p)?);
        let expressed = if p.eat(":") { Some(parse_expressed(p)?.0) } else { None };
        Quantized { storage, expressed, scheme: Scheme::Any }.to_params(p)
    })
}

pub fn parse_calibrated(p: &mut Parser) -> Result<Params> {
    p.enclosed("<>", |p| {
        let expressed = Some(parse_expressed(p)?.0);
        let (min, max) = p.enclosed("<>", |p| pair(p, real))?;
        Quantized { storage: None, expressed, scheme: Scheme::Calibrated { min, max } }.to_params(p)
    })
}

/// The scales and zero points read so far.
struct Entries {
    format: FloatFormat,
    scales: Vec<f64>,
    zero_points: Vec<i64>,
}

impl Entries {
    /// `scale` or `scale:zero_point`.
    fn one(&mut self, p: &mut Parser) -> Result {
        // A sub-channel scale that has no short decimal is printed as the bits of the expressed type.
        let is_narrow_hex = p.spelling().starts_with("0x") && p.spelling().len() <= "0xFFFFFFFF".len();
        let (span, scale) = (p.span(), if is_narrow_hex { p.float(self.format)?.to_f64() } else { real(p)? });
        check_scale(self.format, scale).map_err(|error| error.at(span))?;
        self.scales.push(scale);
        self.zero_points.push(if p.eat(":") { p.int()? } else { 0 });
        Ok(())
    }

    /// One entry, or lists of them in braces. Returns their shape.
    fn nested(&mut self, p: &mut Parser) -> Result<Dims> {
        if !p.at("{") {
            return self.one(p).map(|()| Dims::new());
        }
        p.nested(|p| {
            let mut rows = p.enclosed("{}", |p| p.separated(|p| self.nested(p)))?;
            ensure!(rows.iter().all(|row| *row == rows[0]), "the lists of scales at one level must have one shape");
            let length = rows.len() as i64;
            Ok([length].into_iter().chain(rows.swap_remove(0)).collect())
        })
    }
}

pub fn parse_uniform(p: &mut Parser) -> Result<Params> {
    p.enclosed("<>", |p| {
        let storage = parse_storage(p)?;
        p.expect(":")?;
        let (expressed, format) = parse_expressed(p)?;
        let mut over = match (p.eat(":"), p.at("{")) {
            (false, _) => Uniform::PerTensor,
            (true, false) => Uniform::PerAxis(p.int_as::<i32>()?.into()),
            (true, true) => {
                let (axes, sizes) = p.list("{}", |p| pair(p, Parser::int))?.into_iter().unzip();
                Uniform::SubChannel { axes, sizes, shape: Dims::new() }
            }
        };
        p.expect(",")?;
        let mut entries = Entries { format, scales: vec![], zero_points: vec![] };
        match &mut over {
            Uniform::PerTensor => entries.one(p)?,
            Uniform::PerAxis(_) => p.enclosed("{}", |p| p.separated(|p| entries.one(p)).map(drop))?,
            Uniform::SubChannel { .. } if !p.at("{") => return Err(p.expected("'{'")),
            Uniform::SubChannel { shape, .. } => {
                *shape = entries.nested(p)?;
                // These are tensors of the expressed and the storage type.
                entries.scales.iter_mut().for_each(|scale| *scale = Float::from_f64(format, *scale).to_f64());
                let wrap = |point: i64| (point << (64 - storage.width)) >> (64 - storage.width);
                entries.zero_points.iter_mut().for_each(|point| *point = wrap(*point));
            }
        }
        let scheme = Scheme::Uniform { over, scales: entries.scales, zero_points: entries.zero_points };
        Quantized { storage: Some(storage), expressed: Some(expressed), scheme }.to_params(p)
    })
}

/// The entries as a tensor of `shape`, in nested braces.
fn print_entries(p: &mut Printer, ty: &Quantized, shape: &[i64], format: FloatFormat) {
    let lists_ending_at = |position: usize| {
        let sizes = shape.iter().rev().scan(1, |size, &extent| {
            *size *= extent as usize;
            Some(*size)
        });
        sizes.take_while(|&size| position.is_multiple_of(size)).count()
    };
    let comma = if ty.axis().is_some() { "," } else { ", " };
    for (position, (&scale, &zero_point)) in ty.scales().iter().zip(ty.zero_points()).enumerate() {
        p.text(if position == 0 { "" } else { comma })
            .text(&"{".repeat(lists_ending_at(position)))
            .float(Float::from_f64(format, scale));
        if zero_point != 0 {
            p.text(":").int(zero_point);
        }
        p.text(&"}".repeat(lists_ending_at(position + 1)));
    }
}

pub fn print(p: &mut Printer, params: &[Attr]) {
    let Some(ty) = Quantized::from_params(p, params) else { return };
    p.text("<");
    if let Some(storage) = ty.storage {
        p.text(if storage.is_signed { "i" } else { "u" }).int(storage.width);
        if storage != Storage::full(storage.width, storage.is_signed) {
            write!(p, "<{}:{}>", storage.min, storage.max);
        }
    }
    if let Some(expressed) = ty.expressed {
        p.text(if ty.storage.is_some() { ":" } else { "" }).ty(expressed);
    }
    let double = FloatFormat::F64;
    match (&ty.scheme, ty.uniform()) {
        (&Scheme::Calibrated { min, max }, _) => {
            p.text("<").float(Float::from_f64(double, min)).text(":").float(Float::from_f64(double, max)).text(">");
        }
        (_, None) => {}
        (_, Some(Uniform::PerTensor)) => print_entries(p.text(", "), &ty, &[], double),
        (_, Some(&Uniform::PerAxis(axis))) => {
            print_entries(p.text(":").int(axis).text(", "), &ty, &[ty.scales().len() as i64], double)
        }
        (_, Some(Uniform::SubChannel { axes, sizes, shape })) => {
            p.text(":{").separated(axes.iter().zip(sizes), |p, (&axis, &size)| p.int(axis).text(":").int(size));
            let format = ty.expressed.and_then(|expressed| expressed.as_float(p)).unwrap_or(double);
            print_entries(p.text("}, "), &ty, shape, format);
        }
    }
    p.text(">");
}
