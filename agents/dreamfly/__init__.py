"""A small re-implementation of DreamFly (arXiv 2608.12308): causal memory and masked-diffusion chunks of moves."""
