//! Layer blend modes: those of the W3C's compositing specification, and three arithmetic ones, rounded as in Aseprite.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Normal,
    Multiply,
    Screen,
    Overlay,
    Darken,
    Lighten,
    ColourDodge,
    ColourBurn,
    HardLight,
    SoftLight,
    Difference,
    Exclusion,
    Hue,
    Saturation,
    Colour,
    Luminosity,
    Addition,
    Subtract,
    Divide,
}

use Mode::*;

impl Mode {
    pub fn from_number(number: u16) -> Option<Self> {
        #[rustfmt::skip]
        const IN_FILE_ORDER: [Mode; 19] = [
            Normal, Multiply, Screen, Overlay, Darken, Lighten, ColourDodge, ColourBurn, HardLight, SoftLight,
            Difference, Exclusion, Hue, Saturation, Colour, Luminosity, Addition, Subtract, Divide,
        ];
        IN_FILE_ORDER.get(usize::from(number)).copied()
    }

    /// What the mode does in a greyscale sprite.
    pub fn in_grey(self) -> Self {
        if matches!(self, Hue | Saturation | Colour | Luminosity) { Normal } else { self }
    }
}

type Pixel = [u8; 4];

/// `a * b / 255`, rounded.
pub fn scale(a: i32, b: i32) -> i32 {
    let product = a * b + 128;
    (product + (product >> 8)) >> 8
}

/// Draws `top` over `under`.
#[inline]
pub fn over(under: Pixel, top: Pixel, mode: Mode, opacity: u8) -> Pixel {
    match (top[3], opacity, mode) {
        (0, _, _) => under,
        (255, 255, Normal) => top,
        _ => translucent(under, top, mode, scale(top[3].into(), opacity.into())),
    }
}

fn translucent(under: Pixel, top: Pixel, mode: Mode, cover: i32) -> Pixel {
    let [back, front] = [under, top].map(|[r, g, b, _]| [r, g, b].map(i32::from));
    let back_alpha = i32::from(under[3]);
    let alpha = cover + back_alpha - scale(back_alpha, cover);
    if alpha == 0 {
        return [0; 4];
    }
    let lay = |color: [i32; 3]| [0, 1, 2].map(|c| back[c] + (color[c] - back[c]) * cover / alpha);
    let mut result = lay(front);
    if mode != Normal && back_alpha > 0 {
        // The mode counts only as far as there is something under it.
        let blended = lay(mix(mode, back, front));
        for share in [back_alpha, scale(back_alpha, cover)] {
            result = [0, 1, 2].map(|c| result[c] + scale(blended[c] - result[c], share));
        }
    }
    [result[0] as u8, result[1] as u8, result[2] as u8, alpha as u8]
}

fn mix(mode: Mode, back: [i32; 3], front: [i32; 3]) -> [i32; 3] {
    let unit = |color: [i32; 3]| color.map(|c| f64::from(c) / 255.0);
    let mixed = match mode {
        Hue => with_luminosity(with_saturation(unit(front), saturation(unit(back))), luminosity(unit(back))),
        Saturation => with_luminosity(with_saturation(unit(back), saturation(unit(front))), luminosity(unit(back))),
        Colour => with_luminosity(unit(front), luminosity(unit(back))),
        Luminosity => with_luminosity(unit(back), luminosity(unit(front))),
        _ => return [0, 1, 2].map(|c| mix_channel(mode, back[c], front[c])),
    };
    mixed.map(|c| ((c * 255.0) as i32).clamp(0, 255))
}

fn mix_channel(mode: Mode, back: i32, front: i32) -> i32 {
    let ratio = |a: i32, b: i32| match a {
        0 => 0,
        _ if a >= b => 255,
        _ => (a * 255 + b / 2) / b,
    };
    match mode {
        Multiply => scale(back, front),
        Screen => back + front - scale(back, front),
        Overlay => mix_channel(HardLight, front, back),
        Darken => back.min(front),
        Lighten => back.max(front),
        ColourDodge => ratio(back, 255 - front),
        ColourBurn => 255 - ratio(255 - back, front),
        HardLight if front < 128 => mix_channel(Multiply, back, 2 * front),
        HardLight => mix_channel(Screen, back, 2 * front - 255),
        SoftLight => (soft_light(f64::from(back) / 255.0, f64::from(front) / 255.0) * 255.0).round() as i32,
        Difference => (back - front).abs(),
        Exclusion => back + front - 2 * scale(back, front),
        Addition => (back + front).min(255),
        Subtract => (back - front).max(0),
        Divide => ratio(back, front),
        Normal | Hue | Saturation | Colour | Luminosity => front,
    }
}

fn soft_light(back: f64, front: f64) -> f64 {
    let reach = match (front <= 0.5, back <= 0.25) {
        (true, _) => back * (1.0 - back),
        (false, true) => ((16.0 * back - 12.0) * back + 4.0) * back - back,
        (false, false) => back.sqrt() - back,
    };
    back + (2.0 * front - 1.0) * reach
}

fn extremes([r, g, b]: [f64; 3]) -> (f64, f64) {
    (r.min(g).min(b), r.max(g).max(b))
}

fn luminosity([r, g, b]: [f64; 3]) -> f64 {
    0.3 * r + 0.59 * g + 0.11 * b
}

fn saturation(color: [f64; 3]) -> f64 {
    let (low, high) = extremes(color);
    high - low
}

fn with_saturation(color: [f64; 3], wanted: f64) -> [f64; 3] {
    let (low, high) = extremes(color);
    color.map(|c| if high > low { (c - low) * wanted / (high - low) } else { 0.0 })
}

fn with_luminosity(color: [f64; 3], wanted: f64) -> [f64; 3] {
    let shift = wanted - luminosity(color);
    let color = color.map(|c| c + shift);
    let (low, high) = extremes(color);
    let squeeze = if low < 0.0 {
        wanted / (wanted - low)
    } else if high > 1.0 {
        (1.0 - wanted) / (high - wanted)
    } else {
        return color;
    };
    color.map(|c| wanted + (c - wanted) * squeeze)
}
