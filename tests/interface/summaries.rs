//! A BIRCH summary that is saved, and goes on.

use proptest::prelude::*;
use skerry::{
    Float, Owned, Stream,
    linkage::{Birch, BirchSummary},
};
use skerry_testkit::{data::blobs, strategy::tables};
use skerry_tests::{both_floats, for_all, reseal};

both_floats!(saving_changes_nothing, forged_summaries_are_refused_or_safe);

fn saving_changes_nothing<F: Float>() {
    for_all(150, (tables::<F>(1..=200, 1..=5), 1..60usize, 3..9usize, 0..200usize), |case| {
        let (table, leaves, branching, pause) = case;
        let (rows, birch) = (table.rows(), Birch::auto().leaves(leaves).branching(branching));
        let mut whole = birch.summary::<F>(rows.columns())?;
        whole.add(rows)?;

        let garbage = vec![u64::MAX; birch.summary_len::<F>(rows.columns())];
        let mut paused = birch.summary_in::<F, _>(rows.columns(), garbage.clone())?;
        paused.add(rows.slice(0..pause))?;
        let flash = Owned::copy_of(&paused.to_bytes()?)?;
        let mut resumed = BirchSummary::<F, _>::from_bytes(flash.as_bytes())?.copy_in(garbage)?;
        resumed.add(rows.slice(pause..rows.len()))?;
        prop_assert!(resumed.to_bytes()? == whole.to_bytes()?);

        let mut loaded = BirchSummary::<F>::load(&whole.to_bytes()?)?;
        prop_assert_eq!(loaded.leaves()?.weights, whole.leaves()?.weights);
        Ok(())
    });
}

fn forged_summaries_are_refused_or_safe<F: Float>() {
    let table = blobs::<F>(60, 2, 3, 0);
    let mut summary = Birch::auto().leaves(12).branching(3).summary::<F>(2).unwrap();
    summary.add(&table).unwrap();
    let (bytes, mut stream, mut refused) = (summary.to_bytes().unwrap(), Stream::new(1), 0);
    for at in (28..bytes.len()).step_by(4) {
        for value in [0, 1, stream.below(300) as u32, stream.bits() as u32, 0x7f7f_ffff, u32::MAX] {
            let mut forged = bytes.clone();
            forged[at..][..4].copy_from_slice(&value.to_le_bytes());
            reseal(&mut forged);
            let Ok(mut summary) = BirchSummary::<F>::load(&forged) else {
                refused += 1;
                continue;
            };
            summary.add(table.rows().slice(0..20)).unwrap();
            assert!(summary.threshold().is_finite());
            if let Ok(leaves) = summary.leaves() {
                let values = leaves.rows().unwrap().iter().chain(leaves.weights);
                assert!(values.flatten().all(|value| value.is_finite()));
            }
        }
    }
    assert!(refused > 100);
}
