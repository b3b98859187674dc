//! The covariance where no factor is affordable: exact for the covariates, and approximate for the players.
//!
//! Given the covariates' coefficients, the per-player parameters have the precision S. Its inverse is split in three.
//!
//! 1. *Modes* move many players together, as when one league is hard to place against another. Lanczos's method finds
//!    them, and their share is exact.
//! 2. Most of the rest of the variance of xⱼ is the 1/Sⱼⱼ that it has given all the others.
//! 3. What remains is estimated from draws of x, which take one iterative solve each (Sidén and others, 2018).

use pairfit_contests::{Error, Result, memory};
use pairfit_numeric::LinearOperator;
use pairfit_numeric::cholesky::Layout;
use pairfit_numeric::vector::{add_scaled, dot};
use rand::RngExt;
use serde::{Deserialize, Serialize};

use super::covariance::singular;
use super::modes::{Modes, WORK, solve};
use crate::Model;
use crate::design::Role;
use crate::graph::{Forest, group_means};
use crate::lanes::{LANES, packed};
use crate::replicates::random;
use crate::solve::Information;

/// Each takes a solve of its own.
pub(super) const MOST_COVARIATES: usize = 200;
/// Draws go on until every standard error is within this share of its value, at three standard deviations.
const ERROR: f64 = 0.04;

/// Σ = diag(own) + the modes' share + Σ_k columns_k loadings_kᵀ, for contrasts within groups.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Sampled {
    own: Vec<f64>,
    modes: Modes,
    /// B: the exact columns of Σ for the covariates.
    columns: Vec<Vec<f64>>,
    /// B C⁻¹, where C is the covariates' own block of Σ.
    loadings: Vec<Vec<f64>>,
}

impl Sampled {
    pub fn new(model: &Model<'_>, information: &Information<'_>) -> Result<Self> {
        let design = information.design;
        let shared = |role: Role| !role.is_per_player();
        let border: Vec<usize> =
            model.coding.parameters(shared).filter(|&j| !information.penalty.is_pinned(j)).collect();
        if border.len() > MOST_COVARIATES {
            return Err(Error::model(format!(
                "with so many well-mixed players, standard errors are in reach for at most {MOST_COVARIATES} coefficients"
            ))
            .help("use a smaller formula, or pass --se none"));
        }
        let what = || format!("standard errors for {} coefficients and so many players", border.len());
        memory::check(
            24 * (border.len() * design.parameters) as u64,
            what,
            "use a smaller formula, or pass --se none",
        )?;
        let columns = border
            .iter()
            .map(|&j| solve(model, information, &design.unit(j), 1e-8))
            .collect::<Result<Vec<_>>>()?;
        let block = columns.iter().flat_map(|column| border.iter().map(|&j| column[j])).collect();
        let factor = Layout::Dense(border.len()).factorise(block).ok_or_else(singular)?;
        let mut rows: Vec<f64> =
            (0..design.parameters).flat_map(|j| columns.iter().map(move |column| column[j])).collect();
        factor.solve(&mut rows);
        let loadings =
            (0..border.len()).map(|k| rows.iter().skip(k).step_by(border.len()).copied().collect()).collect();

        let mut penalty = information.penalty.clone();
        penalty.pin(border);
        let given = Information::new(design, information.weights, &penalty).watched_by(model.monitor);
        let (mut modes, overlap) = Modes::find(model, &given)?;
        let mut own = remainder(model, &given, &modes, &overlap)?;
        if let Some(players) = model.coding.block(Role::Abilities).or(model.coding.block(Role::PlayerEffects))
        {
            allow_for_centring(&model.forest, &mut own[players.parameters.clone()]);
        }
        // Digits far below the Monte Carlo error would only swell a saved model.
        let rounded = |x: f64, size: f64| {
            let steps = 10f64.powf(3.0 - size.max(1e-100).log10().floor());
            (x * steps).round() / steps + 0.0
        };
        for (j, (own, information)) in own.iter_mut().zip(given.diagonal()).enumerate() {
            *own = rounded(*own, own.abs());
            modes.vectors.iter_mut().for_each(|mode| mode[j] = rounded(mode[j], information.sqrt().recip()));
        }
        Ok(Self { own, modes, columns, loadings })
    }

    /// Whether what was read from a file can be the covariance of `order` parameters.
    pub fn is_sound(&self, order: usize) -> bool {
        let mut vectors = [&self.own].into_iter().chain(&self.columns).chain(&self.loadings);
        vectors.all(|vector| vector.len() == order) && self.modes.is_sound(order)
    }

    pub fn entry(&self, i: usize, j: usize) -> f64 {
        let shared: f64 =
            self.columns.iter().zip(&self.loadings).map(|(column, loading)| column[i] * loading[j]).sum();
        shared + self.modes.entry(i, j) + if i == j { self.own[i] } else { 0.0 }
    }

    pub fn times(&self, v: &[f64]) -> Vec<f64> {
        let mut out = self.modes.times(v);
        out.iter_mut().zip(&self.own).zip(v).for_each(|((out, own), v)| *out += own * v);
        self.columns
            .iter()
            .zip(&self.loadings)
            .for_each(|(column, loading)| add_scaled(&mut out, dot(loading, v), column));
        out
    }
}

/// A vector of random signs and sizes whose covariance is S.
fn noise(model: &Model<'_>, information: &Information<'_>, draw: u64) -> Vec<f64> {
    let design = information.design;
    // Judges' own effects may have a predictor to themselves, but act through the same η.
    let judges = model.coding.discrimination.map(|g| g + 1).filter(|&k| k < design.predictors);
    let mut noise = design.pass(
        design.parameters,
        None,
        || design.lanes(),
        |lanes, chunk, _, sum| {
            let weights = information.weights.chunk(chunk.number());
            let signs: [u64; LANES / 64] = random(1, draw, chunk.number() as u64).random();
            for k in [0].into_iter().chain(judges) {
                for (r, (out, weight)) in lanes[k].iter_mut().zip(&weights[packed(k, k)]).enumerate() {
                    *out = f64::from_bits(weight.sqrt().to_bits() | (signs[r / 64] >> (r % 64)) << 63);
                }
            }
            chunk.add_transpose(lanes, sum);
        },
    );
    let mut rng = random(2, draw, 0);
    for (noise, precision) in noise.iter_mut().zip(&information.penalty.precision) {
        *noise += if rng.random() { precision.sqrt() } else { -precision.sqrt() };
    }
    information.penalty.clear_pinned(&mut noise);
    noise
}

/// The diagonal of S⁻¹ - LLᵀ. For noise b and r = (S⁻¹ - LLᵀ) b, it is E(rⱼ - bⱼ/Sⱼⱼ)² + (1 - 2 overlapⱼ)/Sⱼⱼ.
fn remainder(
    model: &Model<'_>,
    information: &Information<'_>,
    modes: &Modes,
    overlap: &[f64],
) -> Result<Vec<f64>> {
    let (p, diagonal) = (information.size(), information.diagonal());
    let free = |j: &usize| !information.penalty.is_pinned(*j);
    let shared: Vec<f64> = (0..p).map(|j| modes.entry(j, j)).collect();
    let (mut squares, mut variances) = (vec![0.0; p], vec![0.0; p]);
    for draws in 1..=(WORK / information.design.cells).clamp(48, 2000) {
        let side = noise(model, information, draws as u64);
        let rest = modes.solve_rest(model, information, &side, 3e-3)?;
        let mut sampled_share = 0f64;
        for j in (0..p).filter(free) {
            // Where the modes hold most of a variance, rⱼ itself varies less than that difference does.
            let lean = if overlap[j] < 0.5 { diagonal[j].recip() } else { 0.0 };
            squares[j] += (rest[j] - lean * side[j]).powi(2);
            let sampled = squares[j] / draws as f64;
            variances[j] = (sampled + lean * (1.0 - 2.0 * overlap[j])).max(0.0);
            sampled_share = sampled_share.max(sampled / (variances[j] + shared[j]));
        }
        if draws >= 16 && 3.0 * sampled_share / (2.0 * draws as f64).sqrt() < ERROR {
            break;
        }
    }
    Ok(variances)
}

/// Turns the players' variances about their group's mean into those that give them when taken as independent.
fn allow_for_centring(forest: &Forest, variances: &mut [f64]) {
    let means = group_means(&forest.group, &forest.sizes, variances);
    for (variance, &g) in variances.iter_mut().zip(&forest.group) {
        let (n, mean) = (forest.sizes[g as usize] as f64, means[g as usize]);
        *variance = if n > 2.0 { (*variance - mean / (n - 1.0)) / (1.0 - 2.0 / n) } else { 2.0 * mean };
    }
}
