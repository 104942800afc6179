//! Models that learn and forget, while one of their modes rests.

use skerry::{
    Exec, Float, Rows, Stream,
    mixture::{Covariance, GaussianMixture, GaussianMixtureModel, KMeans, KMeansModel},
};
use skerry_tests::{assert_close, both_floats};

both_floats!(
    a_mode_survives_a_million_readings_of_another,
    a_mode_survives_a_close_neighbour,
    modes_survive_batches_and_strays,
    a_rare_mode_follows_a_drift,
    the_floor_raises_no_cluster,
);

const COLUMNS: usize = 4;
const MEMORY: f64 = 300.0;
/// `None` stands for k-means.
const KINDS: [Option<Covariance>; 5] = [
    None,
    Some(Covariance::Full),
    Some(Covariance::Tied),
    Some(Covariance::Diagonal),
    Some(Covariance::Spherical),
];

/// The mean and the deviation of every column.
type Mode = [f64; 2];

enum Model<F> {
    KMeans(KMeansModel<F>),
    Mixture(GaussianMixtureModel<F>),
}

struct Monitor<F> {
    model: Model<F>,
    noise: Stream,
    scratch: Vec<u64>,
}

fn reading<F: Float>([mean, deviation]: Mode, noise: &mut Stream) -> [F; COLUMNS] {
    [(); COLUMNS].map(|()| F::of(mean + deviation * noise.normal::<f64>()))
}

impl<F: Float> Monitor<F> {
    fn new(kind: Option<Covariance>, modes: &[Mode]) -> Self {
        let mut noise = Stream::new(1);
        let rows = Vec::from_iter((0..600).map(|row| reading::<F>(modes[row % modes.len()], &mut noise)));
        let model = match kind.map(|shape| GaussianMixture::new(modes.len()).covariance(shape)) {
            Some(options) => Model::Mixture(options.fit(&rows).unwrap().model().to_owned().unwrap()),
            None => Model::KMeans(KMeans::new(modes.len()).fit(&rows).unwrap().model().to_owned().unwrap()),
        };
        Self { model, noise, scratch: vec![0; 1 << 14] }
    }

    /// Learns `count` readings of the `modes` in turn, and forgets after each `batch`.
    fn feed(&mut self, modes: &[Mode], count: usize, batch: usize) {
        let (mut rows, memory, exec) = (Vec::new(), F::of(MEMORY), Exec::serial());
        for first in (0..count).step_by(batch) {
            rows.clear();
            rows.extend(
                (first..first + batch).map(|at| reading::<F>(modes[at % modes.len()], &mut self.noise)),
            );
            match &mut self.model {
                Model::KMeans(model) => model
                    .learn_in(&rows, &mut self.scratch, exec)
                    .and_then(|()| model.count_as(model.seen().min(memory))),
                Model::Mixture(model) => model
                    .learn_in(&rows, &mut self.scratch, exec)
                    .and_then(|()| model.count_as(model.seen().min(memory))),
            }
            .unwrap();
        }
    }

    fn centers(&self) -> Rows<'_, F> {
        match &self.model {
            Model::KMeans(model) => model.centers(),
            Model::Mixture(model) => model.means(),
        }
    }

    fn sizes(&self) -> Vec<f64> {
        match &self.model {
            Model::KMeans(model) => model.sizes().iter().map(|size| size.as_f64()).collect(),
            Model::Mixture(model) => model.weights().map(|weight| (weight * model.seen()).as_f64()).collect(),
        }
    }

    /// About how many deviations a reading is from the model, if it is to pass for one of a mode of this `deviation`.
    fn surprise(&self, row: [F; COLUMNS], deviation: f64) -> f64 {
        match &self.model {
            Model::KMeans(model) => model.anomaly_scores(&[row]).unwrap()[0].as_f64(),
            Model::Mixture(model) => {
                let peak = -(COLUMNS as f64) * (deviation * std::f64::consts::TAU.sqrt()).ln();
                ((peak - model.log_densities(&[row]).unwrap()[0].as_f64()).max(0.0) * 2.0 / COLUMNS as f64)
                    .sqrt()
            }
        }
    }

    #[track_caller]
    fn assert_intact(&self, modes: &[Mode]) {
        assert_close(&[self.sizes().iter().sum::<f64>()], &[MEMORY], 1e-4);
        let mut noise = Stream::new(2);
        for (center, &mode) in self.centers().iter().zip(modes) {
            let is_near = center.iter().all(|value| (value.as_f64() - mode[0]).abs() < 0.5 * mode[1]);
            assert!(is_near, "{center:?} for {mode:?}");
            let usual =
                (0..100).map(|_| self.surprise(reading(mode, &mut noise), mode[1])).sum::<f64>() / 100.0;
            assert!((0.7..1.8).contains(&usual), "{usual} for {mode:?}");
        }
    }
}

/// Components of tied covariance have one spread.
fn idle_and_busy(kind: Option<Covariance>) -> [Mode; 2] {
    [[100.0, if kind == Some(Covariance::Tied) { 300.0 } else { 3.0 }], [4000.0, 300.0]]
}

fn a_mode_survives_a_million_readings_of_another<F: Float>() {
    for kind in KINDS {
        let [idle, busy] = idle_and_busy(kind);
        let mut monitor = Monitor::<F>::new(kind, &[idle, busy]);
        for (modes, count) in [(&[idle][..], 1_000_000), (&[idle, busy], 3000)] {
            monitor.feed(modes, count, 1);
            monitor.assert_intact(&[idle, busy]);
            assert!(monitor.surprise([F::of(2000.0); COLUMNS], busy[1]) > 4.0, "{kind:?}");
        }
        monitor.feed(&[&[idle; 9][..], &[busy]].concat(), 3000, 1);
        assert!((monitor.sizes()[1] / MEMORY - 0.1).abs() < 0.005, "{kind:?}");
    }
}

fn a_mode_survives_a_close_neighbour<F: Float>() {
    for (kind, gap) in KINDS.into_iter().flat_map(|kind| [(kind, 6.0), (kind, 10.0)]) {
        let modes = [[0.0, 1.0], [gap / (COLUMNS as f64).sqrt(), 1.0]];
        let mut monitor = Monitor::<F>::new(kind, &modes);
        for (count, batch) in [(100_000, 1), (400_000, 100)] {
            monitor.feed(&modes[..1], count, batch);
            monitor.assert_intact(&modes);
        }
        monitor.feed(&modes, 3000, 1);
        monitor.assert_intact(&modes);
    }
}

fn modes_survive_batches_and_strays<F: Float>() {
    for (kind, batch) in KINDS.into_iter().flat_map(|kind| [(kind, 1), (kind, 50), (kind, 1000)]) {
        let [idle, busy] = idle_and_busy(kind);
        let modes = [idle, busy, [9000.0, 300.0]];
        let mut monitor = Monitor::<F>::new(kind, &modes);
        for stray in [2500.0, 2500.0, 6000.0, 50_000.0] {
            monitor.feed(&[idle], 3000, batch);
            monitor.feed(&[[stray, 0.0]], 1, 1);
        }
        monitor.feed(&[idle], 3000, batch);
        monitor.assert_intact(&modes);
        assert_close(&monitor.sizes(), &[280.0, 10.0, 10.0], 1e-3);
        assert!(monitor.surprise([F::of(2500.0); COLUMNS], busy[1]) > 3.5, "{kind:?}");
    }
}

fn a_rare_mode_follows_a_drift<F: Float>() {
    for kind in KINDS {
        let mut modes = [[0.0, 1.0], [30.0, 1.0]];
        let mut monitor = Monitor::<F>::new(kind, &modes);
        for step in 0..300 {
            modes[1][0] += if step < 250 { 0.03 } else { 0.0 };
            monitor.feed(&modes[..1], 49, 1);
            monitor.feed(&modes[1..], 1, 1);
        }
        monitor.assert_intact(&modes);
    }
}

fn the_floor_raises_no_cluster<F: Float>() {
    let rows = Vec::from_iter((0..1003).map(|row| [F::of(if row < 3 { 99.0 } else { f64::from(row % 7) })]));
    let mut mixture = GaussianMixture::new(2).fit(&rows).unwrap().model().to_owned().unwrap();
    let before = mixture.log_densities(&rows[..1]).unwrap()[0].as_f64();
    mixture.count_as(F::of(MEMORY)).unwrap();
    assert_close(&mixture.log_densities(&rows[..1]).unwrap(), &[before + (1003.0 / MEMORY).ln()], 1e-5);
    for row in rows[3..].chunks(1).cycle().take(50_000) {
        mixture.learn_with(row, Exec::serial()).and_then(|()| mixture.count_as(F::of(MEMORY))).unwrap();
    }
    assert_close(&Vec::from_iter(mixture.weights()), &[0.99, 0.01], 1e-6);
}
