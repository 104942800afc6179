use proptest::prelude::*;
use skerry::{
    Error, Exec, Float, Rows, Shape,
    decomposition::{Accumulator, Pca, Scaler},
};
use skerry_testkit::{check, data::blobs, strategy::tables};
use skerry_tests::{assert_close, both_floats, for_all, widen};

both_floats!(merged_pieces_equal_one_pass, a_stream_needs_no_allocator, mistakes_lose_nothing);

/// Deals pieces of `rows` to three accumulators, and merges those through their saved bytes.
fn in_pieces<F: Float>(
    empty: Accumulator<F>,
    rows: Rows<'_, F>,
    size: usize,
) -> skerry::Result<Accumulator<F>> {
    let mut total = empty.clone();
    for turn in 0..3 {
        let mut own = empty.clone();
        rows.chunks(size).skip(turn).step_by(3).try_for_each(|piece| own.add(piece))?;
        total.merge(&Accumulator::load(&own.to_bytes()?)?)?;
    }
    Ok(total)
}

fn merged_pieces_equal_one_pass<F: Float>() {
    for_all(100, (tables::<F>(2..=200, 1..=20), 1..=90usize), |(table, size)| {
        let (rows, tolerance) = (table.rows(), (64.0 * F::EPSILON.as_f64()).max(1e-12));
        let seen = in_pieces(Accumulator::for_scaler(rows.columns())?, rows, size)?;
        prop_assert_eq!(seen.rows(), rows.len() as u64);
        for scaler in [Scaler::standard(), Scaler::min_max()] {
            let (merged, whole) = (scaler.fit_accumulated(&seen)?, scaler.fit(rows)?);
            assert_close(merged.centers(), &widen(whole.centers()), tolerance);
            assert_close(merged.scales(), &widen(whole.scales()), tolerance);
        }
        let pca = Pca::new(rows.columns().min(2));
        let merged = pca.fit_accumulated(&in_pieces(Accumulator::for_pca(rows.columns())?, rows, size)?)?;
        let model = merged.model();
        assert_close(
            model.explained_variance(),
            &widen(pca.fit(rows)?.model().explained_variance()),
            tolerance,
        );
        check::principal_components(rows, model.components(), model.explained_variance(), tolerance)?;
        Ok(())
    });
}

fn a_stream_needs_no_allocator<F: Float>() {
    let (table, pca, exec) = (blobs::<F>(300, 8, 3, 0), Pca::new(2), Exec::serial());
    let mut storage = vec![u64::MAX; Accumulator::<F>::pca_len(8)];
    let mut scratch = vec![u64::MAX; pca.accumulated_scratch_len::<F>(Shape::new(1, 8), 1)];
    let mut result = vec![u64::MAX; pca.result_len::<F>(Shape::new(300, 8))];
    let expected = widen(pca.fit(&table).unwrap().model().components().row(1));
    let counted = allocation_counter::measure(|| {
        let mut seen = Accumulator::for_pca_in(8, &mut storage).unwrap();
        table.rows().chunks(1).for_each(|row| seen.add_in(row, &mut scratch, exec).unwrap());
        let fit = pca.fit_accumulated_in(&seen, &mut result, &mut scratch, exec).unwrap();
        assert!(
            fit.model().components().row(1).iter().zip(&expected).all(|(a, b)| (a.as_f64() - b).abs() < 1e-5)
        );
    });
    assert_eq!(counted.count_total, 0);
}

fn mistakes_lose_nothing<F: Float>() {
    let mut seen = Accumulator::for_scaler(1).unwrap();
    assert_eq!(
        Scaler::standard().fit_accumulated(&seen).err(),
        Some(Error::TooFewRows { needed: 1, given: 0 })
    );
    seen.add(&[[F::ZERO], [F::ONE]]).unwrap();
    let before = seen.to_bytes().unwrap();
    assert_eq!(seen.add(&[[F::ONE], [F::nan()]]), Err(Error::NotFinite { row: 1, column: 0 }));
    assert!(matches!(seen.add(&[[F::ONE; 2]]), Err(Error::Mismatch { .. })));
    assert!(matches!(seen.merge(&Accumulator::for_pca(1).unwrap()), Err(Error::Unsupported(_))));
    assert!(matches!(Pca::new(1).fit_accumulated(&seen), Err(Error::Unsupported(_))));
    assert!(matches!(Scaler::robust().fit_accumulated(&seen), Err(Error::Unsupported(_))));
    assert_eq!(seen.to_bytes().unwrap(), before);
}

#[test]
fn a_full_accumulator_takes_no_more() {
    let mut seen = Accumulator::for_scaler(1).unwrap();
    seen.add(&[[1.0f64]]).unwrap();
    for _ in 0..53 {
        seen.merge(&seen.to_owned().unwrap()).unwrap();
    }
    assert!(seen.rows() == 1 << 53 && matches!(seen.add(&[[1.0]]), Err(Error::Unsupported(_))));
}
