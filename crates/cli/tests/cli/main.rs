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
mod plots;
mod prepare;
mod results;
mod saved;
mod score;
mod spectral;
mod tables;
mod tsne;
mod umap;
