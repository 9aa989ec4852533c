"""Generates race-free kernels, by composing at random the shapes that the optimiser looks for."""
