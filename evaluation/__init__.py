"""Diagnostics, measures, comparisons and reports. Plots and pages load only when they are asked for."""

from citezoo.evaluation.convergence.diagnosis import Diagnosis, diagnose

__all__ = ["Diagnosis", "diagnose"]
