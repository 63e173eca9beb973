"""Oracles and corpora that several folders of tests share."""
