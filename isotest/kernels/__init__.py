"""Compiled code for the CPU; `gpu` computes the same bits on tensors."""
