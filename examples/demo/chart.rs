//! A histogram, drawn in text.

const COLUMNS: usize = 64;
const ROWS: u64 = 6;
const EIGHTHS: [char; 9] = [' ', '▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];

/// The counts of the 256 greys, four to a column.
pub fn draw(counts: &[u32]) -> String {
    let sum = |greys: &[u32]| greys.iter().copied().map(u64::from).sum();
    let columns: Vec<u64> = counts.chunks(counts.len() / COLUMNS).map(sum).collect();
    let tallest = columns.iter().copied().fold(1, u64::max);
    let mut chart = String::new();
    for row in (0..ROWS).rev() {
        let cell = |count: &u64| {
            let eighths = (count * ROWS * 8).div_ceil(tallest);
            EIGHTHS[eighths.saturating_sub(row * 8).min(8) as usize]
        };
        chart.extend(columns.iter().map(cell).chain(['\n']));
    }
    chart + &format!("0{:>1$}\n", 255, COLUMNS - 1)
}
