//! The covariance where no factor is affordable: exact for the covariates, and approximate for the players.
//!
//! Given the covariates' coefficients, the per-player parameters have the precision S. Its inverse is split in three.
//!
//! 1. *Modes* move many players together, as when one league is hard to place against another. Lanczos's method finds
//!    them, and their share is exact.
//! 2. Most of the rest of the variance of xⱼ is the 1/Sⱼⱼ that it has given all the others, and its league's.
//! 3. What remains is estimated from draws of x, which take one iterative solve each (Sidén and others, 2018).

use pairfit_contests::{Error, Result, memory};
use pairfit_numeric::LinearOperator;
use pairfit_numeric::cholesky::Layout;
use pairfit_numeric::vector::{add_scaled, dot};
use rand::RngExt;
use serde::{Deserialize, Serialize};

use super::covariance::singular;
use super::leagues::{DRAWS, Leagues};
use super::modes::{FEW, Modes, WORK, solve};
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

/// Σ = diag(own) + the shares of the modes and the leagues + Σ_k columns_k loadings_kᵀ, for contrasts within groups.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Sampled {
    own: Vec<f64>,
    modes: Modes,
    leagues: Option<Leagues>,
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
        // Leagues are modes too, and far cheaper to find in their own way.
        let mut most = FEW;
        let (mut modes, (mut own, leagues)) = loop {
            let (modes, overlap) = Modes::find(model, &given, most)?;
            let last = modes.vectors.len() < most || most == Modes::most(&given);
            match remainder(model, &given, (&modes, &overlap), last)? {
                Some(remainder) => break (modes, remainder),
                None => most = Modes::most(&given),
            }
        };
        if let Some(players) = model.coding.players() {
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
        Ok(Self { own, modes, leagues, columns, loadings })
    }

    /// Whether what was read from a file can be the covariance of `order` parameters.
    pub fn is_sound(&self, order: usize) -> bool {
        let mut vectors = [&self.own].into_iter().chain(&self.columns).chain(&self.loadings);
        vectors.all(|vector| vector.len() == order)
            && self.modes.is_sound(order)
            && self.leagues.iter().all(|leagues| leagues.is_sound(order))
    }

    pub fn entry(&self, i: usize, j: usize) -> f64 {
        let shared: f64 =
            self.columns.iter().zip(&self.loadings).map(|(column, loading)| column[i] * loading[j]).sum();
        let league = self.leagues.as_ref().map_or(0.0, |leagues| leagues.entry(i, j));
        shared + self.modes.entry(i, j) + league + if i == j { self.own[i] } else { 0.0 }
    }

    pub fn times(&self, v: &[f64]) -> Vec<f64> {
        let mut out = self.modes.times(v);
        self.leagues.iter().for_each(|leagues| leagues.add_product(v, &mut out));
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

/// The diagonal of R = S⁻¹ - LLᵀ, less the share of any leagues that it is worth finding.
///
/// For noise b and any symmetric K, it is E(Rb - Kb)ⱼ² + (2RSK - KSK)ⱼⱼ. Only the first part is sampled, so K should be
/// close to R. It is the diagonal 1/Sⱼⱼ, plus the leagues' share. Unless these are the `last` modes, there is
/// no result where they are too few and no leagues make up for it.
fn remainder(
    model: &Model<'_>,
    information: &Information<'_>,
    (modes, overlap): (&Modes, &[f64]),
    last: bool,
) -> Result<Option<(Vec<f64>, Option<Leagues>)>> {
    let (p, diagonal) = (information.size(), information.diagonal());
    let free = |j: &usize| !information.penalty.is_pinned(*j);
    let shared: Vec<f64> = (0..p).map(|j| modes.entry(j, j)).collect();
    // Where the modes hold most of a variance, 0 is closer.
    let lean: Vec<f64> =
        (0..p).map(|j| if free(&j) && overlap[j] < 0.5 { diagonal[j].recip() } else { 0.0 }).collect();
    let mut known: Vec<f64> =
        lean.iter().zip(overlap).map(|(lean, overlap)| lean * (1.0 - 2.0 * overlap)).collect();
    let (mut squares, mut variances, mut draws) = (vec![0.0; p], vec![0.0; p], 0.0);
    let (mut first, mut leagues) = (vec![[0.0; DRAWS]; p], None::<Leagues>);
    let most = (WORK / information.design.cells).clamp(48, 2000);
    for draw in 1..=most {
        let side = noise(model, information, draw as u64);
        let mut guess: Vec<f64> = side.iter().zip(&lean).map(|(side, lean)| side * lean).collect();
        leagues.iter().for_each(|leagues| leagues.add_product(&side, &mut guess));
        let mut rest = modes.solve_rest(model, information, &side, 3e-3)?;
        add_scaled(&mut rest, -1.0, &guess);
        draws += 1.0;
        let mut sampled_share = 0f64;
        for j in (0..p).filter(free) {
            squares[j] += rest[j] * rest[j];
            variances[j] = (squares[j] / draws + known[j]).max(0.0);
            sampled_share = sampled_share.max(squares[j] / draws / (variances[j] + shared[j]));
        }
        let needed = (3.0 * sampled_share / ERROR).powi(2) / 2.0;
        if draws >= needed.max(DRAWS as f64) {
            break;
        }
        first.iter_mut().zip(&rest).for_each(|(own, &x)| own[draw - 1] = x as f32);
        if draw == DRAWS {
            let first = std::mem::take(&mut first);
            let total = |variances: &[f64]| dot(variances, diagonal);
            let found = (needed > 6.0 * draws).then(|| Leagues::find(information, modes, &lean, &first));
            if let Some((found, more)) =
                found.flatten().filter(|(_, more)| total(more) > 0.2 * total(&squares) / draws)
            {
                add_scaled(&mut known, 1.0, &more);
                (leagues, squares, draws) = (Some(found), vec![0.0; p], 0.0);
            } else if !last {
                return Ok(None);
            }
        }
    }
    if let Some(leagues) = &leagues {
        (0..p).for_each(|j| variances[j] = (variances[j] - leagues.entry(j, j)).max(0.0));
    }
    Ok(Some((variances, leagues)))
}

/// Turns the players' variances about their group's mean into those that give them when taken as independent.
fn allow_for_centring(forest: &Forest, variances: &mut [f64]) {
    let means = group_means(&forest.group, &forest.sizes, variances);
    for (variance, &g) in variances.iter_mut().zip(&forest.group) {
        let (n, mean) = (forest.sizes[g as usize] as f64, means[g as usize]);
        *variance = if n > 2.0 { (*variance - mean / (n - 1.0)) / (1.0 - 2.0 / n) } else { 2.0 * mean };
    }
}
