"""Turns scripts and notebooks into designs, without running them."""
