//! Means and their spread.

use serde::Serialize;

#[derive(Debug, Serialize)]
pub struct Times {
    pub mean_seconds: f64,
    /// The sample standard deviation, which a single run does not have.
    pub stddev_seconds: Option<f64>,
    pub min_seconds: f64,
    pub max_seconds: f64,
    pub times_seconds: Vec<f64>,
}

impl Times {
    pub fn of(times: &[f64]) -> Self {
        let count = times.len() as f64;
        let mean = times.iter().sum::<f64>() / count;
        let squares: f64 = times.iter().map(|time| (time - mean).powi(2)).sum();
        Self {
            mean_seconds: mean,
            stddev_seconds: (times.len() > 1).then(|| (squares / (count - 1.0)).sqrt()),
            min_seconds: times.iter().copied().fold(f64::INFINITY, f64::min),
            max_seconds: times.iter().copied().fold(0.0, f64::max),
            times_seconds: times.to_vec(),
        }
    }

    fn relative_spread(&self) -> Option<f64> {
        Some(self.stddev_seconds? / self.mean_seconds)
    }
}

pub struct Ratio {
    pub value: f64,
    pub uncertainty: Option<f64>,
}

impl Ratio {
    /// The two spreads are taken to be independent, so their relative sizes add in quadrature.
    pub fn of(numerator: &Times, denominator: &Times) -> Self {
        let value = numerator.mean_seconds / denominator.mean_seconds;
        let spreads = numerator.relative_spread().zip(denominator.relative_spread());
        Self { value, uncertainty: spreads.map(|(a, b)| value * a.hypot(b)) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spreads_carry_into_the_ratio() {
        let slow = Times::of(&[7.0, 10.0, 13.0]);
        assert_eq!((slow.mean_seconds, slow.stddev_seconds), (10.0, Some(3.0)));
        assert_eq!((slow.min_seconds, slow.max_seconds), (7.0, 13.0));
        let ratio = Ratio::of(&slow, &Times::of(&[3.0, 5.0, 7.0]));
        assert_eq!(ratio.value, 2.0);
        assert!((ratio.uncertainty.unwrap() - 1.0).abs() < 1e-12);
        assert_eq!(Ratio::of(&slow, &Times::of(&[1.0])).uncertainty, None);
    }
}
