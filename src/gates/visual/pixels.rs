//! Counts the pixels in which two images differ.

use std::io::Cursor;

use anyhow::{Result, anyhow, ensure};
use image::{DynamicImage, ImageDecoder, ImageError, ImageReader, Limits, Rgba, RgbaImage};
use memchr::memmem;

/// A full-page screenshot on a dense display has about 30 million. Each takes four bytes.
const MAX_PIXELS: u64 = 40_000_000;

pub struct Difference {
    sizes: [(u32, u32); 2],
    differing: u64,
    total: u64,
}

/// The images are laid over each other at their top left corners. A pixel that only one has differs.
pub fn compare(old: &[u8], new: &[u8]) -> Result<Difference> {
    let (old, new) = (decode(old)?, decode(new)?);
    let area = |(width, height): (u32, u32)| u64::from(width) * u64::from(height);
    let overlap = area((old.width().min(new.width()), old.height().min(new.height())));
    let total = area(old.dimensions()) + area(new.dimensions()) - overlap;
    let pairs = old.rows().zip(new.rows()).flat_map(|(old, new)| old.zip(new));
    let same = pairs.filter(|(old, new)| look_the_same(old, new)).count() as u64;
    Ok(Difference { sizes: [old.dimensions(), new.dimensions()], differing: total - same, total })
}

/// An optimiser may change the colour behind a transparent pixel.
fn look_the_same(old: &Rgba<u8>, new: &Rgba<u8>) -> bool {
    old == new || (old[3] == 0 && new[3] == 0)
}

fn decode(bytes: &[u8]) -> Result<RgbaImage> {
    let explain = |error| match error {
        ImageError::Limits(_) => anyhow!("too large to decode"),
        _ => anyhow!("not a readable image"),
    };
    let mut limits = Limits::default();
    limits.max_alloc = Some(4 * MAX_PIXELS);
    let mut reader = ImageReader::new(Cursor::new(bytes)).with_guessed_format()?;
    reader.limits(limits);
    let mut decoder = reader.into_decoder().map_err(explain)?;
    let (width, height) = decoder.dimensions();
    let fits = u64::from(width) * u64::from(height) <= MAX_PIXELS && decoder.total_bytes() <= 4 * MAX_PIXELS;
    ensure!(fits, "too large to decode: {width}×{height} pixels");
    let orientation = decoder.orientation().map_err(explain)?;
    let mut image = DynamicImage::from_decoder(decoder).map_err(explain)?;
    image.apply_orientation(orientation);
    Ok(image.into_rgba8())
}

/// PNG and WebP announce an animation in a chunk near their start. GIF does not.
pub fn may_be_animated(bytes: &[u8]) -> bool {
    let start = &bytes[..bytes.len().min(4096)];
    start.starts_with(b"GIF") || [b"acTL", b"ANIM"].iter().any(|chunk| memmem::find(start, *chunk).is_some())
}

impl Difference {
    /// Nothing for images that look the same.
    pub fn describe(&self) -> Option<String> {
        let Self { sizes: [old, new], differing, total } = *self;
        let share = match 100.0 * differing as f64 / total as f64 {
            _ if differing == 0 => return None,
            percent if percent < 0.1 => "Under 0.1%".to_owned(),
            percent => format!("{percent:.1}%"),
        };
        let resized = match old == new {
            true => String::new(),
            false => format!(" The size went from {}×{} to {}×{}.", old.0, old.1, new.0, new.1),
        };
        Some(format!("{share} of the pixels differ ({differing} of {total}).{resized}"))
    }
}
