"""Expert demonstrations, written in the layouts that training code reads."""
