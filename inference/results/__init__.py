"""What a run gives: the `Posterior`, and the mixtures of new documents under it."""
