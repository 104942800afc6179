//! The command line, from outside. One test program, so that it links once.

mod apply;
mod density;
mod explore;
mod files;
mod harness;
mod knn;
mod linkage;
mod memory;
mod mixture;
mod pca;
mod pictures;
mod pipeline;
mod prepare;
mod recipes;
mod results;
mod saved;
mod score;
mod sparse;
mod spectral;
mod summary;
mod tsne;
mod umap;
