//! Nearest neighbours.

use skerry::neighbors::{Index, Knn, Search};
use skerry::{Algorithm, AnyModel};

use crate::call::Call;
use crate::failure::Result;
use crate::options::{Options, set};
use crate::samples::Real;

/// Exact, as scikit-learn's searches are, unless a recall is given.
fn search(options: &Options<'_>) -> Result<Search> {
    Ok(options.get::<f64>("recall")?.map_or(Search::Exact, |_| Search::Auto))
}

fn index_options(options: &Options<'_>) -> Result<Index> {
    Ok(set!(options, Index::new().metric(options.metric()?).search(search(options)?); recall))
}

/// Makes the checks of an index, and builds none.
pub fn searchable<F: Real>(call: &Call<'_, '_, F>) -> Result<()> {
    let (index, input) = (index_options(&call.options)?, call.input);
    input.check_shape()?;
    index.begin(&input)?;
    call.run(|exec| index.check_values(&input, exec))
}

pub fn index<F: Real>(call: &Call<'_, '_, F>) -> Result<()> {
    call.results.model(AnyModel::NeighborIndex(call.fit(index_options(&call.options)?)?.view()))
}

pub fn knn<F: Real>(call: &Call<'_, '_, F>) -> Result<()> {
    let options = &call.options;
    let knn = Knn::new(options.need("k")?).search(search(options)?).metric(options.metric()?);
    let fit = call.fit(set!(options, knn; recall))?;
    call.copy("indices", fit.indices(), |index| index as isize)?;
    call.copy("distances", fit.distances(), |distance| distance)
}
