//! Alpha bleeding. A linear filter mixes the colour of clear pixels into a figure's edge, which shows as a grey rim
//! where they are black.

/// Gives each clear pixel the colour of the nearest of its eight neighbours that shows. `rgba` is an image of `width`.
///
/// One pixel is as far as a linear filter reads. The engine's `fix_alpha_edges` searches 81 pixels for each, and takes
/// many times as long as decoding the image.
pub fn bleed_edges(rgba: &mut [u8], width: usize) {
    let pixels = rgba.as_chunks_mut::<4>().0;
    let height = pixels.len().checked_div(width).unwrap_or(0);
    // Three rows, each with a clear pixel at either end.
    let mut window = vec![0u32; 3 * (width + 2)];
    let (mut above, rest) = window.split_at_mut(width + 2);
    let (mut row, mut below) = rest.split_at_mut(width + 2);
    let load = |to: &mut [u32], pixels: &[[u8; 4]], y: usize| match pixels.get(y * width..(y + 1) * width) {
        Some(from) => to[1..].iter_mut().zip(from).for_each(|(to, from)| *to = u32::from_le_bytes(*from)),
        None => to.fill(0),
    };
    load(row, pixels, 0);
    for y in 0..height {
        load(below, pixels, y + 1);
        bleed_row(&mut pixels[y * width..][..width], above, row, below);
        (above, row, below) = (row, below, above);
    }
}

/// Written without branches, so that the compiler vectorises it.
fn bleed_row(out: &mut [[u8; 4]], above: &[u32], row: &[u32], below: &[u32]) {
    const COLOR: u32 = 0x00ff_ffff;
    let length = out.len() + 2;
    let (above, row, below) = (&above[..length], &row[..length], &below[..length]);
    let over = |under: u32, pixel: u32| if pixel > COLOR { pixel } else { under };
    for (x, out) in out.iter_mut().enumerate() {
        let own = row[x + 1];
        let diagonal = over(over(over(over(own, below[x + 2]), below[x]), above[x + 2]), above[x]);
        let nearest = over(over(over(over(diagonal, below[x + 1]), row[x + 2]), row[x]), above[x + 1]);
        *out = over(nearest & COLOR, own).to_le_bytes();
    }
}
